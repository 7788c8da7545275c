//! Reading many lists as they all were at one moment.

use sea_orm::{ConnectionTrait, Database};

use super::connect::options;
use super::dialect::Dialect;
use crate::config::DatabaseSettings;
use crate::domain::Result;
use crate::store::Store;

impl Store {
    /// A store whose lists and reports see nothing that commits from now on. It holds up no write.
    pub async fn begin_snapshot(&self, settings: &DatabaseSettings) -> Result<Self> {
        // One connection that is never replaced for its age, since the transaction lives in it.
        let mut options = options(settings, 1);
        options.idle_timeout(None).max_lifetime(None);
        let lists = Database::connect(options).await?;
        let begin: &[&str] = match self.dialect {
            Dialect::MySql => &[
                "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ",
                "START TRANSACTION READ ONLY",
            ],
            Dialect::Sqlite => &["BEGIN"],
        };
        // The first read fixes the moment.
        for statement in begin
            .iter()
            .chain(&["SELECT id FROM feed_head", "SAVEPOINT one_moment"])
        {
            lists.execute_unprepared(statement).await?;
        }
        Ok(Self {
            lists,
            ..self.clone()
        })
    }

    /// Fails if the connection was lost on the way, and the snapshot with it.
    pub async fn end_snapshot(self) -> Result<()> {
        self.lists
            .execute_unprepared("RELEASE SAVEPOINT one_moment")
            .await?;
        Ok(self.lists.close().await?)
    }
}
