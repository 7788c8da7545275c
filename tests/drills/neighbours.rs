//! Tenants never meet.

use crate::cases::neighbours::{Business, Street};
use crate::stage::shared_mysql;
use crate::support::{Database, Redis, Setup};

const SMALL: &str = "--cabinets 20 --items 2 --products 2";

drills!(
    two_tenants_stall_their_uploads,
    a_tenant_changes_more_prices_than_one_read_of_the_feed_takes_in,
    two_tenants_abandon_endless_reports,
    a_sale_on_sqlite_outlasts_a_stocktake,
    a_tenant_is_deleted
);
patient_drills!(two_tenants_hold_their_cabinets_locked);

async fn on_mysql() -> Setup {
    Setup::on(shared_mysql().await.new_database().await)
        .with("redis.url", &Redis::shared_cluster().await.url)
}

#[track_caller]
fn expect_untouched(business: Business) {
    assert_eq!(business.failed, [""; 0]);
}

async fn two_tenants_hold_their_cabinets_locked() {
    expect_untouched(
        Street::new(&on_mysql().await, SMALL)
            .await
            .beside_locks()
            .await,
    );
}

async fn two_tenants_stall_their_uploads() {
    expect_untouched(
        Street::new(&on_mysql().await, SMALL)
            .await
            .beside_stalled_uploads()
            .await,
    );
}

async fn a_tenant_changes_more_prices_than_one_read_of_the_feed_takes_in() {
    let setup = on_mysql().await.with("cache.warm_up", false);
    let street = Street::new(&setup, "--cabinets 1000 --items 2 --products 30000").await;
    expect_untouched(street.beside_new_prices(30_000).await);
}

async fn two_tenants_abandon_endless_reports() {
    for setup in [on_mysql().await, Setup::on(Database::sqlite())] {
        expect_untouched(
            Street::new(&setup, SMALL)
                .await
                .beside_abandoned_reports()
                .await,
        );
    }
}

async fn a_sale_on_sqlite_outlasts_a_stocktake() {
    let street = Street::new(
        &Setup::on(Database::sqlite()).with("cache.warm_up", false),
        "--cabinets 1000",
    )
    .await;
    expect_untouched(street.beside_a_stocktake(50_000).await);
}

async fn a_tenant_is_deleted() {
    for setup in [on_mysql().await, Setup::on(Database::sqlite())] {
        expect_untouched(
            Street::new(&setup, "--cabinets 300")
                .await
                .beside_the_large_tenants_deletion()
                .await,
        );
    }
}
