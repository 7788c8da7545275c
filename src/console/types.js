// The API's shapes, for the type checker. No browser loads this file.

/**
 * @template T
 * @typedef {{items: T[], next: string | null}} Page
 */

/**
 * @typedef {"admin" | "staff" | "viewer" | "device"} Role
 * @typedef {{id: number, role: Role, name: string | null, tenant: string, currency: string,
 *   currency_decimals: number}} Me
 * @typedef {{id: number, role: Role, name: string | null, cabinet: string | null, created_by: number | null,
 *   created_at: string, last_used_at: string | null}} Key
 * @typedef {{sku: string, name: string, price: number, barcode: string | null, category: string | null,
 *   image_url: string | null}} Product
 * @typedef {{items: number, capacity: number, quantity: number, low_items: number, empty_items: number}} Fill
 * @typedef {{code: string, name: string, location: string | null, fill: Fill, last_seen_at: string | null}} Cabinet
 * @typedef {{slot: string, capacity: number}} Slot
 * @typedef {{sku: string, capacity: number | null, low_at: number | null, fill_to?: number, price: number | null, slots: Slot[]}} Item
 * @typedef {{sku: string, name: string, price: number, quantity: number, capacity: number, slots: string[]}} StockItem
 * @typedef {{version: number, items: StockItem[]}} Stock
 * @typedef {{sku: string, quantity: number, price: number | null, balance: number, reason?: string}} Line
 * @typedef {{id: string, kind: string, occurred_at: string, clock_suspect: boolean, lines: Line[],
 *   recorded_by: {role: Role, name: string | null}, voids: string | null, voided_by: string | null}} Movement
 * @typedef {{cabinet: string, cabinet_name: string, sku: string, name: string}} Place
 * @typedef {Place & {slots: string[], quantity: number, capacity: number, low_at: number, pick: number}} Level
 * @typedef {Place & {balance: number, reason: "negative" | "not_carried"}} Discrepancy
 * @typedef {{sku: string, name: string, pick: number, cabinets: number}} PickTotal
 * @typedef {{day?: string, sku?: string, cabinet?: string, name?: string, units: number, revenue: number}} Sales
 * @typedef {{cabinets: number, with_low_items: number, with_empty_items: number, capacity: number,
 *   quantity: number}} FleetSummary
 * @typedef {{row: number, column: string | null, detail: string}} RowError
 * @typedef {{name: string, map_as: string, fields: string[], sample: string[]}} FileColumn
 * @typedef {{created: number, updated: number, unchanged: number, removed: number, cabinets_created: number,
 *   skipped: number, errors: RowError[], columns: FileColumn[]}} ImportReport
 */

/**
 * What a view is given: the parts of the address after its own name, and a signal for when the user leaves.
 * @typedef {{path: string[], signal: AbortSignal}} Visit
 * @typedef {Node | string | number | null | undefined | false} Child
 */

export {};
