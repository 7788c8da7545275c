//! Cabinets' tags. A deleted cabinet keeps its own, so that a group's past figures stay as they were.

use std::collections::HashMap;

use sea_orm::ConnectionTrait;

use crate::domain::catalogue::group::{Tag, Tags};
use crate::domain::limits::{REPORT_CABINETS, at_most};
use crate::domain::page::{Page, Paging};
use crate::domain::{Error, Ident, Result, TenantId};
use crate::store::db::rows::Rows;
use crate::store::db::sql::{Sql, sql};
use crate::store::db::tx::Tx;
use crate::store::{Store, Timeout};

const TAGS: &str =
    "FROM cabinet_tags t JOIN cabinets c ON c.id = t.cabinet_id WHERE t.tenant_id = ?";

impl Store {
    pub async fn list_tags(self, tenant: TenantId, paging: Paging) -> Result<Page<Tag>> {
        let query = format!(
            "SELECT t.tag, COUNT(*) {TAGS} AND NOT c.deleted AND t.tag > ? GROUP BY t.tag ORDER BY t.tag LIMIT ?"
        );
        let query = sql!(
            query,
            tenant.0,
            paging.position::<String>()?.unwrap_or_default(),
            paging.rows_to_fetch()
        );
        let rows = self
            .within(
                Timeout::ORDINARY,
                query.tuples::<(String, i64)>(&self.lists),
            )
            .await?;
        Ok(paging
            .page(rows, |(tag, _)| tag.clone())
            .map(|(tag, cabinets)| Tag { tag, cabinets }))
    }
}

impl Tx {
    pub(super) async fn replace_tags(
        &self,
        tenant: TenantId,
        cabinet_id: i64,
        tags: &Tags,
    ) -> Result<()> {
        sql!("DELETE FROM cabinet_tags WHERE cabinet_id = ?", cabinet_id)
            .run(&self.db)
            .await?;
        let tags = Vec::from_iter(&tags.0);
        if !tags.is_empty() {
            let rows = Rows::of(&tags)
                .number("cabinet_id", |_| cabinet_id)
                .text("tag", |tag| tag.as_str())
                .number("tenant_id", |_| tenant.0);
            rows.insert_into("cabinet_tags", self.dialect)
                .run(&self.db)
                .await?;
        }
        Ok(())
    }
}

/// By cabinet id. Those without any are left out.
pub async fn tags_of(
    db: &impl ConnectionTrait,
    cabinet_ids: Vec<i64>,
) -> Result<HashMap<i64, Tags>> {
    let mut tags: HashMap<i64, Tags> = HashMap::new();
    if !cabinet_ids.is_empty() {
        let query =
            sql!("SELECT cabinet_id, tag FROM cabinet_tags WHERE cabinet_id IN").list(cabinet_ids);
        for (id, tag) in query.tuples::<(i64, String)>(db).await? {
            tags.entry(id).or_default().0.insert(Ident::stored(&tag));
        }
    }
    Ok(tags)
}

/// A misspelt tag is an error, or its cabinets would be left out without a word.
pub async fn check_tags(db: &impl ConnectionTrait, tenant: TenantId, tags: &[Ident]) -> Result<()> {
    check(db, tenant, tags, "AND NOT c.deleted").await
}

/// For a look at the past, where a deleted cabinet's tag will do.
pub async fn check_past_tags(
    db: &impl ConnectionTrait,
    tenant: TenantId,
    tags: &[Ident],
) -> Result<()> {
    check(db, tenant, tags, "").await
}

async fn check(
    db: &impl ConnectionTrait,
    tenant: TenantId,
    tags: &[Ident],
    of_cabinets: &str,
) -> Result<()> {
    at_most("tag", tags.len(), REPORT_CABINETS)?;
    if tags.is_empty() {
        return Ok(());
    }
    let names = Rows::of(tags)
        .text("tag", |tag| tag.as_str())
        .table(db.get_database_backend().into());
    let is_unknown = sql!(
        format!("WHERE (SELECT 1 {TAGS} {of_cabinets} AND t.tag = j.tag LIMIT 1) IS NULL"),
        tenant.0
    );
    let unknown = sql!("SELECT j.tag FROM")
        .then(names)
        .then(is_unknown)
        .first::<String>(db)
        .await?;
    unknown.map_or(Ok(()), |tag| {
        Err(Error::not_found("cabinet with the tag", tag))
    })
}

/// A condition on a column of cabinet ids. None without tags.
pub fn is_tagged(column: &str, tenant: TenantId, tags: &[Ident]) -> Option<Sql> {
    let tagged = sql!(
        format!("{column} IN (SELECT cabinet_id FROM cabinet_tags WHERE tenant_id = ? AND tag IN"),
        tenant.0
    );
    (!tags.is_empty()).then(|| tagged.list(tags.iter().map(Ident::as_str)).then(sql!(")")))
}

/// `AND (one OR other)`, of those that there are.
pub fn either(one: Option<Sql>, other: Option<Sql>) -> Option<Sql> {
    let any = one
        .into_iter()
        .chain(other)
        .reduce(|one, other| one.then(sql!("OR")).then(other))?;
    Some(sql!("AND (").then(any).then(sql!(")")))
}
