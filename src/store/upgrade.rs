//! The steps of an upgrade that need the service's own rules, and so cannot be part of a migration.
//!
//! A migration lists them in `upgrade_steps`. They run in order before anything is served. Each can be interrupted,
//! and is taken up again the next time the database is opened.

use std::time::Duration;

use crate::domain::{Instant, Result};
use crate::store::db::sql::sql;
use crate::store::{Store, Timeout, Writer};

const REPORT_PROGRESS_EVERY: Duration = Duration::from_secs(5);

#[derive(Clone, Copy)]
enum Step {
    FoldSearchTexts,
    EmptyDeletedCabinets,
    RebuildBooks,
}

impl Step {
    const IN_ORDER: [Self; 3] = [
        Self::FoldSearchTexts,
        Self::EmptyDeletedCabinets,
        Self::RebuildBooks,
    ];

    fn name(self) -> &'static str {
        match self {
            Self::FoldSearchTexts => "fold_search_texts",
            Self::EmptyDeletedCabinets => "empty_deleted_cabinets",
            Self::RebuildBooks => "rebuild_books",
        }
    }
}

impl Store {
    pub(super) async fn finish_upgrade(&self) -> Result<()> {
        let pending = sql!("SELECT name, done_to_id FROM upgrade_steps")
            .tuples::<(String, i64)>(&self.pools.loads);
        let pending = self.within(Timeout::ORDINARY, pending).await?;
        for step in Step::IN_ORDER {
            let Some(&(_, done_to_id)) = pending.iter().find(|(name, _)| name == step.name())
            else {
                continue;
            };
            tracing::info!(step = step.name(), "upgrading the data");
            match step {
                Step::FoldSearchTexts => self.fold_search_texts().await?,
                Step::EmptyDeletedCabinets => self.empty_deleted_cabinets().await?,
                Step::RebuildBooks => self.rebuild_books_after(done_to_id).await?,
            }
            self.run_in_background(sql!(
                "DELETE FROM upgrade_steps WHERE name = ?",
                step.name()
            ))
            .await?;
        }
        Ok(())
    }

    /// Computes every derived figure again from the ledger. Instances may go on serving meanwhile.
    pub async fn rebuild_books(&self) -> Result<()> {
        self.run_in_background(sql!(
            "REPLACE INTO upgrade_steps VALUES (?, 0)",
            Step::RebuildBooks.name()
        ))
        .await?;
        self.finish_upgrade().await
    }

    async fn rebuild_books_after(&self, mut done_to_id: i64) -> Result<()> {
        let mut reported_at = Instant::now();
        while let Some(batch) = self.next_to_rebuild(done_to_id).await? {
            let batch = &batch;
            self.write(Writer::Jobs, Timeout::BULK, |mut tx| async move {
                tx.rebuild(batch).await?;
                let name = Step::RebuildBooks.name();
                let progress = sql!(
                    "UPDATE upgrade_steps SET done_to_id = ? WHERE name = ?",
                    batch.last_id,
                    name
                );
                progress.run(&tx.db).await?;
                tx.commit(()).await
            })
            .await?;
            done_to_id = batch.last_id;
            if reported_at.elapsed() >= REPORT_PROGRESS_EVERY {
                let left = sql!("SELECT COUNT(*) FROM cabinets WHERE id > ?", done_to_id)
                    .first::<i64>(&self.lists);
                let cabinets_left = self.within(Timeout::REPORT, left).await?;
                tracing::info!(cabinets_left, "rebuilding the books");
                reported_at = Instant::now();
            }
        }
        // Reports then read sales from the ledger, until a job has summed them again.
        self.run_in_background(sql!("DELETE FROM sales_heads"))
            .await
    }
}
