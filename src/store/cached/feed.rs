//! The change feed's table: following it, numbering it and pruning it.

use entity::{Unscoped, change, feed_head};
use sea_orm::sea_query::{Expr, LockBehavior, LockType};
use sea_orm::{ColumnTrait, FromQueryResult, QueryFilter, QueryOrder, QuerySelect, UpdateMany};

use crate::domain::cached::feed::{Change, FeedHead, FeedPage, Whose};
use crate::domain::cached::key::{CacheKey, CacheKind};
use crate::domain::cached::version::{Epoch, Seq};
use crate::domain::{Error, ErrorCode, Result, TenantId, Time};
use crate::store::db::connect::Timeout;
use crate::store::db::fault::read_only;
use crate::store::db::sql::{ROWS_PER_STATEMENT, list, padded, sql};
use crate::store::handles::Feed;

/// With up to `ROWS_PER_STATEMENT` rows to a number, these two bound what one read reads.
const NUMBERS_PER_READ: i64 = 10;
const ROWS_PER_READ: usize = 10_000;

/// The head, and a change if there is any.
#[derive(FromQueryResult)]
struct FeedRow {
    epoch: i64,
    head: Seq,
    pruned: Seq,
    instances: i64,
    is_read_only: bool,
    seq: Option<Seq>,
    kind: Option<String>,
    tenant_id: Option<TenantId>,
    name: Option<String>,
    version: Option<i64>,
}

impl Feed {
    /// One statement, so the head and the rows come from one snapshot, and no row can slip between
    /// "unnumbered" and "numbered" unseen.
    pub async fn read_feed(&self, cursor: Seq, whose: Whose<'_>) -> Result<FeedPage> {
        // The follower's connection is its own.
        let (pool, reach, among) = match whose {
            Whose::All => (&self.db.pools.feed, cursor + NUMBERS_PER_READ, None),
            Whose::AllBut(tenants) => {
                let tenants = list(tenants.iter().copied());
                (
                    &self.db.pools.feed,
                    Seq::MAX,
                    Some(sql!("AND tenant_id NOT IN {tenants}", tenants)),
                )
            }
            Whose::Only(tenant) => {
                let tenants = list([tenant, TenantId::NOBODY]);
                (
                    &self.db.pools.loads,
                    Seq::MAX,
                    Some(sql!("AND tenant_id IN {tenants}", tenants)),
                )
            }
        };
        // MySQL starts threads for a COUNT(*) without a WHERE, which takes ten times as long as all
        // the rest. After a switchover the old primary is read-only, and it breaks no connection.
        let query = sql!(
            "SELECT h.epoch, h.head, h.pruned,
                (SELECT COUNT(*) FROM instances WHERE seen_at_secs > 0) AS instances,
                (@@global.read_only OR @@global.innodb_read_only) AS is_read_only,
                c.seq, c.kind, c.tenant_id, c.name, c.version
             FROM feed_head h LEFT JOIN (
                SELECT * FROM (
                    SELECT seq, kind, tenant_id, name, version
                    FROM changes FORCE INDEX (changes_by_seq)
                    WHERE seq > {cursor} AND seq <= {reach} {among} LIMIT {most}
                ) numbered
                UNION ALL
                SELECT * FROM (
                    SELECT seq, kind, tenant_id, name, version
                    FROM changes FORCE INDEX (changes_by_seq)
                    WHERE seq IS NULL {among} LIMIT {most}
                ) unnumbered
             ) c ON TRUE",
            cursor,
            reach,
            among,
            most = ROWS_PER_READ,
        );

        let rows = self
            .db
            .within(Timeout::BRIEF, query.all::<FeedRow>(pool))
            .await
            .and_then(|rows| match rows.first() {
                // Another server may be taking the writes by now, so this one can vouch for
                // nothing.
                Some(head) if head.is_read_only => Err(read_only()),
                _ => Ok(rows),
            });
        // Whatever broke this connection, the next may lead to another server, and the other pools
        // must follow.
        let rows = rows.inspect_err(|_| self.db.pools.reconnect())?;
        let first = rows.first().ok_or_else(no_head)?;
        let head = FeedHead {
            epoch: Epoch(first.epoch),
            last: first.head,
            pruned: first.pruned,
        };
        let instances = u32::try_from(first.instances).unwrap_or(u32::MAX);
        let is_of_all_tenants = among.is_none();
        let limited_rows = if is_of_all_tenants {
            rows.iter().filter(|row| row.seq.is_none()).count()
        } else {
            rows.len()
        };
        Ok(FeedPage {
            head,
            changes: rows.into_iter().filter_map(change_of).collect(),
            cursor: if is_of_all_tenants {
                head.last.min(reach)
            } else {
                cursor
            },
            complete: head.last <= reach && limited_rows < ROWS_PER_READ,
            instances,
        })
    }

    pub async fn feed_head(&self) -> Result<FeedHead> {
        let row = self
            .db
            .within(
                Timeout::BRIEF,
                feed_head::Entity::find_unscoped().one(&self.db.pools.loads),
            )
            .await?;
        row.map(|row| FeedHead {
            epoch: Epoch(row.epoch),
            last: row.head,
            pruned: row.pruned,
        })
        .ok_or_else(no_head)
    }

    pub async fn cache_secret(&self) -> Result<String> {
        let row = self
            .db
            .within(
                Timeout::BRIEF,
                feed_head::Entity::find_unscoped().one(&self.db.pools.loads),
            )
            .await?;
        row.map(|row| row.cache_secret).ok_or_else(no_head)
    }

    /// Gives committed rows the next number, and says whether more are waiting.
    ///
    /// Auto-increment ids commit out of order, so a cursor over them would skip a slow
    /// transaction's rows. `followed` is how far the caller has seen the feed come.
    pub async fn number_changes(&self, followed: Option<(Epoch, Seq)>) -> Result<bool> {
        let unnumbered = || {
            change::Entity::find_unscoped()
                .select_only()
                .column(change::Column::Id)
                .filter(change::Column::Seq.is_null())
                .order_by_asc(change::Column::Id)
                .limit(ROWS_PER_STATEMENT as u64)
                .into_tuple::<i64>()
        };
        if self
            .db
            .within(Timeout::BRIEF, unnumbered().one(&self.db.pools.loads))
            .await?
            .is_none()
        {
            return Ok(false);
        }
        self.db
            .background_tx(|tx| async move {
                let lock = feed_head::Entity::find_unscoped()
                    .lock_with_behavior(LockType::Update, LockBehavior::SkipLocked);
                let Some(head) = lock.one(&tx.db).await? else {
                    return tx.commit(false).await;
                };
                if followed
                    .is_some_and(|(epoch, cursor)| epoch.0 == head.epoch && cursor > head.head)
                {
                    // Giving a number out again would hide this from the follower.
                    tracing::warn!("the database has gone back in time; starting a new epoch");
                    new_epoch().exec(&tx.db).await?;
                }
                let ids = unnumbered().all(&tx.db).await?;
                let has_more = ids.len() == ROWS_PER_STATEMENT;
                if !ids.is_empty() {
                    // By primary key: a range would wait for the rows of transactions that are
                    // still open.
                    change::Entity::update_unscoped()
                        .col_expr(change::Column::Seq, Expr::value(head.head + 1))
                        .filter(change::Column::Id.is_in(padded(ids)))
                        .exec(&tx.db)
                        .await?;
                    feed_head::Entity::update_unscoped()
                        .col_expr(feed_head::Column::Head, Expr::value(head.head + 1))
                        .exec(&tx.db)
                        .await?;
                }
                tx.commit(has_more).await
            })
            .await
    }

    /// Removes some of the rows made before `cutoff`, and says whether there may be more.
    pub async fn prune_changes(&self, cutoff: Time) -> Result<bool> {
        let oldest = change::Entity::find_unscoped()
            .select_only()
            .columns([change::Column::Seq, change::Column::CreatedAt])
            .filter(change::Column::Seq.is_not_null())
            .order_by_asc(change::Column::Seq)
            .limit(ROWS_PER_STATEMENT as u64)
            .into_tuple::<(Seq, i64)>();
        let oldest = self
            .db
            .within(Timeout::ORDINARY, oldest.all(&self.db.pools.loads))
            .await?;
        let Some(&(through, _)) = oldest
            .iter()
            .take_while(|(_, created_at)| *created_at < cutoff.0)
            .last()
        else {
            return Ok(false);
        };
        // The mark moves first, so that an instance which has not read these rows knows that it
        // missed them.
        let mark = feed_head::Entity::update_unscoped()
            .col_expr(feed_head::Column::Pruned, Expr::value(through))
            .filter(feed_head::Column::Pruned.lt(through));
        self.db.execute_in_background(mark).await?;
        let pruned = change::Entity::find_unscoped().filter(change::Column::Seq.lte(through));
        self.db.remove_some(pruned, change::Column::Id).await
    }

    /// Makes every instance forget everything.
    pub async fn change_epoch(&self) -> Result<()> {
        self.db.execute_in_background(new_epoch()).await
    }

    /// The same, unless another instance has done so already.
    pub async fn leave_epoch(&self, old: Epoch) -> Result<()> {
        self.db
            .execute_in_background(new_epoch().filter(feed_head::Column::Epoch.eq(old.0)))
            .await
    }
}

fn new_epoch() -> UpdateMany<feed_head::Entity> {
    feed_head::Entity::update_unscoped()
        .col_expr(feed_head::Column::Epoch, Expr::value(Epoch::random().0))
}

fn no_head() -> Error {
    ErrorCode::Unavailable.because("the table feed_head is empty; is a restore under way?")
}

/// A kind that only a newer release knows is nothing that this one caches.
fn change_of(row: FeedRow) -> Option<Change> {
    let kind = CacheKind::try_from(row.kind?.as_str()).ok()?;
    let key = CacheKey::stored(kind, row.tenant_id?, &row.name?)?;
    Some(Change {
        key,
        version: row.version?,
        seq: row.seq,
    })
}
