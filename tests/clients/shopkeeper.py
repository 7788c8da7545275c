"""Uses the client that openapi-python-client has generated, as its user would. Arguments: URL KEY."""

import io
import sys

from stockade_client import AuthenticatedClient
from stockade_client.api.events import list_events
from stockade_client.api.exports import export_stock_xlsx
from stockade_client.api.imports import import_assortments, import_counts, import_products
from stockade_client.api.movements import record_movement
from stockade_client.api.products import list_products
from stockade_client.api.stock import poll_stock
from stockade_client.models import (
    EventPage,
    EventType,
    ImportReport,
    Movement,
    MovementKind,
    NewLine,
    NewMovement,
    PageProduct,
    Problem,
    Product,
    Stock,
)
from stockade_client.types import UNSET, File, Unset

client = AuthenticatedClient(base_url=sys.argv[1], token=sys.argv[2], raise_on_unexpected_status=True)


def csv(text: str) -> File:
    return File(io.BytesIO(text.encode()))


def all_products() -> list[Product]:
    products: list[Product] = []
    after: str | Unset = UNSET
    while True:
        page = list_products.sync(client=client, limit=2, after=after)
        assert isinstance(page, PageProduct) and len(page.items) <= 2
        products += page.items
        if not isinstance(page.next_, str):
            return products
        after = page.next_


def sell(sku: str) -> object:
    sale = NewMovement(id=f"sale-{sku}", kind=MovementKind.SALE, lines=[NewLine(sku=sku, quantity=2)])
    return record_movement.sync("LOBBY", client=client, body=sale)


report = import_products.sync(client=client, body=csv("sku,name,price\n" + "".join(f"{n},Thé,2.50\n" for n in "ABCDE")))
assert isinstance(report, ImportReport) and report.created == 5, report
import_assortments.sync(client=client, body=csv("cabinet,sku,capacity\nLOBBY,A,9\n"))
import_counts.sync(client=client, body=csv("cabinet,sku,quantity\nLOBBY,A,7\n"))
assert [(it.sku, it.name, it.price) for it in all_products()] == [(sku, "Thé", 250) for sku in "ABCDE"]

workbook = export_stock_xlsx.sync(client=client)
assert isinstance(workbook, File), workbook
report = import_counts.sync(client=client, body=workbook, dry_run=True)
assert isinstance(report, ImportReport) and report.updated + report.unchanged == 1, report

start = list_events.sync(client=client, after="latest")
assert isinstance(start, EventPage)
sale, refusal = sell("A"), sell("GHOST")
assert isinstance(sale, Movement) and sale.lines[0].balance == 5, sale
assert isinstance(refusal, Problem) and refusal.code == "unknown_sku", refusal
stock = poll_stock.sync("LOBBY", client=client)
assert isinstance(stock, Stock) and stock.items[0].quantity == 5, stock

events = list_events.sync(client=client, after=start.next_, wait=30)
assert isinstance(events, EventPage)
told = [(it.type_, it.data["movement"]["id"]) for it in events.items]
assert told == [(EventType.MOVEMENT_RECORDED, "sale-A")]
print("done")
