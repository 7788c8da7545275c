//! The instances that share the fallback budget. They meet in SQL, so the budget works without
//! Redis.

use std::time::Duration;

use crate::domain::Result;
use crate::store::db::sql::sql;
use crate::store::handles::Jobs;

impl Jobs {
    pub async fn note_alive(&self, instance: &str) -> Result<()> {
        self.db
            .run_in_background(sql!(
                "REPLACE INTO instances VALUES ({instance}, UNIX_TIMESTAMP())",
                instance
            ))
            .await
    }

    pub async fn forget_instances(&self, silent_for: Duration) -> Result<()> {
        let delete = sql!(
            "DELETE FROM instances WHERE seen_at_secs < UNIX_TIMESTAMP() - {secs}",
            secs = silent_for.as_secs() as i64,
        );
        self.db.run_in_background(delete).await
    }
}
