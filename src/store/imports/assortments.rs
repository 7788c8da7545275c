use std::collections::{BTreeMap, HashMap};

use super::cabinets::{fields_of, note_cabinet};
use super::items::{note_items, note_resets};
use super::{CABINETS_AT_ONCE, CabinetsByCode, Codes, ProductsBySku};
use crate::domain::cached::feed::Committed;
use crate::domain::catalogue::cabinet::CabinetPatch;
use crate::domain::catalogue::group::Tags;
use crate::domain::imports::assortments::{
    AssortmentEntry, AssortmentFile, ItemsBySku, combined, lay_out,
};
use crate::domain::imports::cabinets::CabinetEntry;
use crate::domain::imports::file::{Import, Imported, check_changes, check_items};
use crate::domain::imports::given::Given;
use crate::domain::imports::item::{ItemEntry, Rules};
use crate::domain::imports::options::Mode;
use crate::domain::imports::report::ImportReport;
use crate::domain::{Error, Ident, Result, TenantId};
use crate::store::catalogue::replacement::{HeldItem, Replacement};
use crate::store::db::sql::{ROWS_PER_STATEMENT, list, sql};
use crate::store::db::tx::Tx;
use crate::store::handles::Writes;

const MOST_TRIALS: usize = 4;

/// What the file has for one cabinet: its own rows, and those of its tags.
#[derive(Default)]
struct Target<'a> {
    own: Option<&'a AssortmentEntry>,
    groups: Vec<&'a AssortmentEntry>,
}

struct Job<'a> {
    import: &'a Import<AssortmentFile>,
    tenant: TenantId,
    targets: Vec<(Ident, Target<'a>)>,
    products: ProductsBySku,
    rules: Rules,
}

impl Writes {
    pub async fn import_assortments(
        self,
        tenant: TenantId,
        mut import: Import<AssortmentFile>,
    ) -> Result<Committed<Imported>> {
        self.admit_first_assortments(tenant, &mut import).await?;
        let edited = import
            .content
            .cabinets
            .iter()
            .filter(|entry| !import.leaves_alone(&entry.cabinet.origin));
        let changed = if import.content.mode == Mode::Merge {
            edited.count()
        } else {
            import.content.cabinets.len()
        };
        check_changes(changed, "cabinets")?;
        let import = &import;
        self.import(tenant, |mut tx| async move {
            tx.lock_catalogue(tenant).await?;
            let mut report = import.report.clone();
            let products = tx.products_of(tenant, import, &mut report).await?;
            let targets = tx.targets_of(tenant, &import.content, &mut report).await?;
            let mut cabinets = tx
                .named_cabinets(tenant, targets.iter().map(|(code, _)| code).collect())
                .await?;
            let allow_lookalikes = import.options.allow_lookalikes;
            if !allow_lookalikes {
                let entries = import.content.cabinets.iter().map(|entry| &entry.cabinet);
                let entries: Vec<_> = entries
                    .filter(|entry| !import.leaves_alone(&entry.origin))
                    .collect();
                tx.reject_lookalike_cabinets(
                    tenant,
                    &entries,
                    &cabinets,
                    "cabinet_name",
                    &mut report,
                )
                .await?;
            }
            let rules = Rules {
                mode: import.content.mode,
                has_fill_to_column: report.has_column("fill_to"),
                allow_lookalikes,
            };
            let job = Job {
                import,
                tenant,
                targets,
                products,
                rules,
            };
            if !import.content.groups.is_empty() {
                tx.reject_misfits(&job, &cabinets, &mut report).await?;
            }
            let is_real = import.is_real(&report);
            if is_real {
                tx.lock_all(&mut cabinets).await?;
            }
            tx.lay_out_all(&job, &cabinets, is_real, &mut report)
                .await?;
            tx.end_import(import, report).await
        })
        .await
    }
}

impl Tx {
    /// Rejects the items that have no product, and in a merge those that a bad row may be a part
    /// of.
    async fn products_of(
        &self,
        tenant: TenantId,
        import: &Import<AssortmentFile>,
        report: &mut ImportReport,
    ) -> Result<ProductsBySku> {
        let AssortmentFile {
            mode,
            cabinets,
            groups,
        } = &import.content;
        let items = || {
            let all = cabinets
                .iter()
                .chain(groups)
                .flat_map(|entry| entry.items.iter().map(|item| (&entry.cabinet.code, item)));
            all.filter(|(_, item)| !item.is_left_alone())
        };
        let mut products = self
            .named_products(tenant, items().map(|(_, item)| &item.sku).collect())
            .await?;
        products.retain(|_, product| !product.deleted);
        let unknown = items()
            .map(|(_, item)| &item.sku)
            .filter(|sku| !products.contains_key(sku.as_str()));
        let unknown = self
            .compare_codes(tenant, Codes::Skus, unknown.collect())
            .await?;
        for (code, item @ ItemEntry { origin, sku, .. }) in items() {
            if !products.contains_key(sku.as_str()) {
                let hint = unknown
                    .hint(sku)
                    .unwrap_or_else(|| "; import products first".into());
                report.reject(
                    &origin.rows,
                    "sku",
                    &format!("there is no product {sku}{hint}"),
                );
            } else if *mode == Mode::Merge
                && item.adds_up_a_capacity()
                && let Some(cause) =
                    import
                        .shortfalls
                        .objection(code.as_str(), sku.as_str(), "capacity")
            {
                report.reject(&origin.rows, "capacity", &cause);
            }
        }
        Ok(products)
    }

    /// In order of code. Rejects the rows of tags that no cabinet has.
    async fn targets_of<'a>(
        &self,
        tenant: TenantId,
        file: &'a AssortmentFile,
        report: &mut ImportReport,
    ) -> Result<Vec<(Ident, Target<'a>)>> {
        let own = |entry: &'a AssortmentEntry| {
            (
                entry.cabinet.code.clone(),
                Target {
                    own: Some(entry),
                    groups: Vec::new(),
                },
            )
        };
        let mut targets = BTreeMap::from_iter(file.cabinets.iter().map(own));
        let groups: HashMap<_, _> = file
            .groups
            .iter()
            .map(|group| (group.cabinet.code.as_str(), group))
            .collect();
        let mut unknown = groups.clone();
        let (named, mut items) = (targets.len(), 0);
        for part in file.groups.chunks(ROWS_PER_STATEMENT) {
            let tagged = sql!(
                "SELECT t.tag, c.code FROM cabinet_tags t JOIN cabinets c ON c.id = t.cabinet_id
                 WHERE t.tenant_id = {tenant} AND NOT c.deleted AND t.tag IN {tags} ORDER BY t.tag",
                tenant,
                tags = list(part.iter().map(|entry| entry.cabinet.code.as_str())),
            );
            for (tag, code) in tagged.tuples::<(String, String)>(&self.db).await? {
                let Some(&group) = groups.get(tag.as_str()) else {
                    continue;
                };
                unknown.remove(tag.as_str());
                items += group.items.len();
                targets
                    .entry(Ident::stored(&code))
                    .or_default()
                    .groups
                    .push(group);
            }
            check_changes(targets.len() - named, "cabinets")?;
            check_items(items)?;
        }
        let new = self
            .compare_codes(
                tenant,
                Codes::Tags,
                unknown.values().map(|group| &group.cabinet.code).collect(),
            )
            .await?;
        for AssortmentEntry { cabinet: group, .. } in unknown.into_values() {
            let hint = new.hint(&group.code).unwrap_or_default();
            report.reject(
                &group.origin.rows,
                "tag",
                &format!("no cabinet has the tag {}{hint}", group.code),
            );
        }
        Ok(targets.into_iter().collect())
    }

    /// A tag's row that does not fit one of its cabinets is skipped in all, which may leave another
    /// without room.
    async fn reject_misfits(
        &mut self,
        job: &Job<'_>,
        cabinets: &CabinetsByCode,
        report: &mut ImportReport,
    ) -> Result<()> {
        for _ in 0..MOST_TRIALS {
            let mut trial = report.clone();
            self.lay_out_all(job, cabinets, false, &mut trial).await?;
            let is_settled = trial.skipped == report.skipped;
            report.take_errors(trial);
            if is_settled || !job.import.options.skip_invalid {
                return Ok(());
            }
        }
        report.doubt = Some(Error::invalid(
            "body",
            "has bad rows that make others bad in turn; correct those listed",
        ));
        Ok(())
    }

    async fn lay_out_all(
        &mut self,
        job: &Job<'_>,
        cabinets: &CabinetsByCode,
        is_real: bool,
        report: &mut ImportReport,
    ) -> Result<()> {
        for targets in job.targets.chunks(CABINETS_AT_ONCE) {
            let ids = targets
                .iter()
                .filter_map(|(code, _)| Some(cabinets.get(code.as_str())?.id))
                .collect();
            let mut held = self.held_by_each(ids, None).await?;
            let mut replacements = Vec::new();
            for (code, target) in targets {
                let old = cabinets.get(code.as_str());
                let held = old.and_then(|old| held.remove(&old.id)).unwrap_or_default();
                let Some(replacement) = job.replacement(code, target, held, report)? else {
                    continue;
                };
                // Tags play no part in a file of assortments's changes, so they need not be read.
                let stored = old.and_then(|old| fields_of(old, Tags::default()));
                if stored.is_none() && !replacement.is_change() {
                    continue;
                }
                let described = target.own.and_then(|own| {
                    let is_named = own
                        .items
                        .iter()
                        .any(|item| item.names_the_cabinet && item.is_good(report));
                    let name = if is_named {
                        own.cabinet.name.clone()
                    } else {
                        Given::Nothing
                    };
                    let entry = CabinetEntry {
                        name,
                        ..own.cabinet.clone()
                    };
                    let fields = entry.applied(stored.as_ref());
                    note_cabinet(&entry, old.is_some(), stored.as_ref(), &fields, report)
                        .then_some(fields)
                });
                if !is_real || !job.import.is_real(report) {
                    continue;
                }
                let cabinet = match (old.cloned(), described) {
                    (Some(mut live), Some(fields)) if !live.deleted => {
                        self.edit_cabinet(
                            &mut live,
                            &CabinetPatch {
                                name: Some(fields.name),
                                ..Default::default()
                            },
                        )
                        .await?;
                        live
                    }
                    (old, Some(fields)) => {
                        self.create_cabinet(job.tenant, &fields.into_new(code.clone()), old)
                            .await?
                    }
                    (Some(live), None) => live,
                    (None, None) => continue,
                };
                replacements.extend(replacement.is_change().then_some((cabinet, replacement)));
            }
            self.store_replacements(replacements).await?;
        }
        Ok(())
    }
}

impl Job<'_> {
    /// None if no good row is left: bad rows alone never empty a cabinet, or create one.
    fn replacement(
        &self,
        code: &Ident,
        target: &Target,
        held: Vec<HeldItem>,
        report: &mut ImportReport,
    ) -> Result<Option<Replacement>> {
        let mut old = ItemsBySku::new();
        for held in &held {
            old.extend(held.item()?.map(|item| (item.sku.clone(), item)));
        }
        let own = target.own.map_or(&[][..], |own| &own.items);
        // Rows whose cabinet has been changed are an assortment that is being copied, which is
        // fine.
        let is_the_exported_cabinet = target.own.is_some_and(|own| own.cabinet.name.is_unedited());
        if self.rules.mode == Mode::Merge && is_the_exported_cabinet {
            for entry in own.iter().filter(|entry| !old.contains_key(&entry.sku)) {
                if let Some(cause) = self.import.objection_to_renaming(&entry.origin) {
                    report.reject(
                        &entry.origin.rows,
                        "sku",
                        &format!("{cause}. To swap products, send mode=replace"),
                    );
                }
            }
        }
        let (entries, layout) = loop {
            let entries = combined(code, own, &target.groups, report);
            if let Some(layout) = lay_out(
                code,
                &old,
                &entries.iter().map(AsRef::as_ref).collect::<Vec<_>>(),
                self.rules,
                report,
            ) {
                break (entries, layout);
            }
        };
        let origins: HashMap<_, _> = entries
            .iter()
            .map(|entry| (entry.sku.as_str(), &entry.origin))
            .collect();
        let Some(place) = origins.values().map(|origin| origin.first_row()).min() else {
            return Ok(None);
        };
        let ids: HashMap<_, _> = held
            .iter()
            .map(|item| (item.sku.clone(), item.row.product_id))
            .collect();
        let items = layout.into_values().filter_map(|item| {
            let product = self.products.get(item.sku.as_str());
            let id = product
                .map(|product| product.id)
                .or_else(|| ids.get(item.sku.as_str()).copied())?;
            Some((id, item))
        });
        let replacement = Replacement::new(held, items)?;
        report.unchanged +=
            (origins.len() as u64).saturating_sub(replacement.added + replacement.altered);
        note_items(
            code.as_str(),
            &replacement,
            place,
            |sku| origins.get(sku).copied(),
            report,
        );
        note_resets(code.as_str(), &replacement, report);
        Ok(Some(replacement))
    }
}
