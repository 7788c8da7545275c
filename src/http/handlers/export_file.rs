//! What all exports have in common: a name, the tenant's locale, and rows that come from the store.

use super::{Backend, Response};
use crate::domain::access::grant::Grant;
use crate::domain::calendar::Day;
use crate::domain::page::{Page, Paging};
use crate::domain::reports::period::PeriodScope;
use crate::domain::scalar::PageSize;
use crate::domain::{Result, TenantId, Time};
use crate::http::download::{Download, Spool, Title};
use crate::sheets::write::{Format, Locale};
use crate::store::Reads;

const ROWS_PER_PAGE: PageSize = PageSize(1_000);

pub struct ExportFile {
    tenant: TenantId,
    download: Download,
    backend: Backend,
    report: &'static str,
    locale: Locale,
    /// Such as `2026-03-01-to-2026-03-31`. It follows the report's name in the file's.
    pub period: Option<String>,
    pub page_size: PageSize,
}

impl ExportFile {
    pub async fn new(
        report: &'static str,
        grant: &Grant,
        download: Download,
        backend: Backend,
    ) -> Result<Self> {
        let tenant = grant.tenant;
        let settings = backend
            .query(tenant, |reads| reads.get_settings(tenant))
            .await?;
        Ok(Self {
            tenant,
            download,
            backend,
            report,
            locale: Locale {
                decimals: grant.currency().decimals(),
                zone: settings.timezone,
            },
            period: None,
            page_size: ROWS_PER_PAGE,
        })
    }

    pub fn day_of(&self, time: Time) -> Day {
        self.locale.zone.day_of(time)
    }

    /// A period that ends at midnight ends with the day before.
    pub fn last_day_before(&self, end: Time) -> Day {
        self.day_of(end.just_before())
    }

    /// Fixes the scope's days, and names the file for them.
    pub fn fix_days(&mut self, scope: &mut PeriodScope) -> Result<()> {
        let (days, name) = scope.days.clone().fixed(&self.locale.zone, Time::now())?;
        scope.days = days;
        self.period = Some(name);
        Ok(())
    }

    /// Reads a page each time the client has taken the last.
    pub async fn send_pages<T, F>(
        self,
        format: Format<T>,
        read: impl Fn(Reads, Paging) -> F + 'static,
    ) -> Response
    where
        T: Send + 'static,
        F: Future<Output = Result<Page<T>>> + Send + 'static,
    {
        let (title, tenant, backend) = (self.title(), self.tenant, self.backend);
        let page = async move |paging| backend.query(tenant, |reads| read(reads, paging)).await;
        self.download
            .send(title, self.locale, format, self.page_size, page)
            .await
    }

    /// For a report that has to be summed or sorted as a whole.
    pub async fn send_whole<T, F>(
        self,
        format: Format<T>,
        fill: impl FnOnce(Reads, Spool<T>) -> F,
    ) -> Response
    where
        T: Send + 'static,
        F: Future<Output = Result<Spool<T>>> + Send + 'static,
    {
        let (title, tenant, backend) = (self.title(), self.tenant, self.backend);
        let fill = async |spool| backend.query(tenant, |reads| fill(reads, spool)).await;
        self.download
            .send_whole(title, self.locale, format, fill)
            .await
    }

    fn title(&self) -> Title {
        Title {
            report: self.report,
            period: self.period.clone(),
        }
    }
}
