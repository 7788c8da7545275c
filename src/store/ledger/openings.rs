//! Door openings and their tokens.

use entity::{api_key, cabinet, opening};
use sea_orm::{ColumnTrait, EntityTrait, IntoActiveModel};

use crate::domain::access::grant::{KeyId, Role};
use crate::domain::access::secret::shopper_token;
use crate::domain::cached::feed::Written;
use crate::domain::ident::ClientId;
use crate::domain::ledger::dating::Dating;
use crate::domain::ledger::movement::Recorded;
use crate::domain::ledger::opening::{Opening, TOKEN_LIFETIME};
use crate::domain::{Code, Ident, Result, TenantId, Time};
use crate::store::db::tx::Tx;
use crate::store::{Locks, Store, Timeout};

impl Store {
    pub async fn open_door(
        self,
        tenant: TenantId,
        code: Ident,
        id: ClientId,
        opener: KeyId,
        opener_key: String,
    ) -> Result<Written<Recorded<Opening>>> {
        let code = &code;
        let id = &id;
        let opener_key = &opener_key;
        self.write(Locks::Cabinet(tenant, code), Timeout::ORDINARY, |mut tx| async move {
            let cabinet = tx.lock_cabinet(tenant, code).await?;
            let recorded = match tx.find_opening(&cabinet, id).await? {
                Some(earlier) if earlier.opened_by == opener => Recorded::Replayed(opening_of(earlier, opener_key)),
                Some(_) => return Err(Code::IdReused.because(format!("id: another key has used {}", id.as_str()))),
                None => Recorded::Created(opening_of(tx.open(&cabinet, id, opener, opener_key).await?, opener_key)),
            };
            tx.commit(recorded).await
        })
        .await
    }
}

impl Tx {
    async fn open(
        &mut self,
        cabinet: &cabinet::Model,
        id: &ClientId,
        opener: KeyId,
        opener_key: &str,
    ) -> Result<opening::Model> {
        // Holding the key's lock means that its revocation cannot miss this token.
        if self.lock_keys(api_key::Column::Id.eq(opener)).await?.is_empty() {
            return Err(Code::Unauthenticated.because("this key has been revoked"));
        }
        let now = Time::now();
        let salt = uuid::Uuid::new_v4().simple().to_string();
        let expires_at = (now + TOKEN_LIFETIME).0;
        let token = api_key::Model {
            tenant_id: cabinet.tenant_id,
            role: Role::Shopper.name().into(),
            cabinet_id: Some(cabinet.id),
            created_by: Some(opener),
            expires_at: Some(expires_at),
            ..Default::default()
        };
        let row = opening::Model {
            cabinet_id: cabinet.id,
            client_id: id.as_str().into(),
            opened_at: Dating::decide(None, Role::Device, now, cabinet.latest_movement_at.map(Time)).occurred_at.0,
            opened_by: opener,
            token_id: self.insert_credential(&shopper_token(opener_key, &salt), token).await?,
            salt,
            expires_at,
        };
        self.insert(vec![row.clone().into_active_model()]).await?;
        Ok(row)
    }

    /// Ends the opening's token, and returns when the door opened. None if the opening is unknown.
    pub async fn close_opening(&mut self, cabinet: &cabinet::Model, id: Option<&ClientId>) -> Result<Option<Time>> {
        let Some(id) = id else { return Ok(None) };
        let Some(opening) = self.find_opening(cabinet, id).await? else { return Ok(None) };
        self.revoke_keys(api_key::Column::Id.eq(opening.token_id)).await?;
        Ok(Some(Time(opening.opened_at)))
    }

    async fn find_opening(&self, cabinet: &cabinet::Model, id: &ClientId) -> Result<Option<opening::Model>> {
        Ok(opening::Entity::find_by_id((cabinet.id, id.as_str().to_owned())).one(&self.db).await?)
    }
}

fn opening_of(row: opening::Model, opener_key: &str) -> Opening {
    Opening { id: row.client_id, token: shopper_token(opener_key, &row.salt), expires_at: Time(row.expires_at) }
}
