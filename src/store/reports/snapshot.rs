//! Reading many lists as they all were at one moment.

use sea_orm::{ConnectionTrait, Database};

use crate::config::DatabaseSettings;
use crate::domain::Result;
use crate::store::db::connect::lone_options;
use crate::store::db::dialect::Dialect;
use crate::store::handles::Reads;

impl Reads {
    /// Lists and reports that see nothing that commits from now on. It holds up no write.
    pub async fn begin_snapshot(&self, settings: &DatabaseSettings) -> Result<Self> {
        // One connection that is never replaced for its age, since the transaction lives in it.
        let mut options = lone_options(settings);
        options.idle_timeout(None).max_lifetime(None);
        let connection = Database::connect(options).await?;
        let begin: &[&str] = match self.db.dialect {
            Dialect::MySql => &[
                "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ",
                // Not READ ONLY, in which OceanBase would refuse the savepoint.
                "START TRANSACTION",
            ],
            Dialect::Sqlite => &["BEGIN"],
        };
        // The first read fixes the moment.
        for statement in begin
            .iter()
            .chain(&["SELECT id FROM feed_head", "SAVEPOINT one_moment"])
        {
            connection.execute_unprepared(statement).await?;
        }
        Ok(Self {
            db: self.db.clone(),
            connection,
        })
    }

    /// Fails if the connection was lost on the way, and the snapshot with it.
    pub async fn end_snapshot(self) -> Result<()> {
        self.connection
            .execute_unprepared("RELEASE SAVEPOINT one_moment")
            .await?;
        Ok(self.connection.close().await?)
    }
}
