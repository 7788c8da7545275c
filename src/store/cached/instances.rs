//! The instances that share the fallback budget. They meet in SQL, so the budget works without Redis.

use std::time::Duration;

use crate::domain::Result;
use crate::store::Store;
use crate::store::db::sql::sql;

impl Store {
    pub fn new_instance_id() -> String {
        hex::encode(rand::random::<[u8; 12]>())
    }

    pub async fn note_alive(&self, instance: &str) -> Result<()> {
        self.run_in_background(sql!(
            format!(
                "REPLACE INTO instances VALUES (?, {})",
                self.dialect.unix_secs()
            ),
            instance
        ))
        .await
    }

    pub async fn forget_instances(&self, silent_for: Duration) -> Result<()> {
        let silent = format!(
            "DELETE FROM instances WHERE seen_at_secs < {} - ?",
            self.dialect.unix_secs()
        );
        self.run_in_background(sql!(silent, silent_for.as_secs() as i64))
            .await
    }
}
