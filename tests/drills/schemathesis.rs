//! Generated requests, held against the OpenAPI document.

use std::process::Command;

use crate::stage::Stage;
use crate::support::{ROOT_KEY, Redis};

const CHECKS: &str = "not_a_server_error,status_code_conformance,content_type_conformance,\
                      response_headers_conformance,response_schema_conformance";

patient_drills!(no_request_gets_a_5xx_or_a_response_outside_its_schema);

async fn no_request_gets_a_5xx_or_a_response_outside_its_schema() {
    let stage = Stage::new(Redis::shared_single().await, 10).await;
    let (instance, admin) = stage.start().await;
    // It must not wait for events, and it makes no webhook, because it would choose where that
    // goes.
    std::fs::write(
        stage.setup.folder().join("schemathesis.toml"),
        "[parameters]\nwait = 0\n",
    )
    .unwrap();
    // Deletes come second, because they may revoke the key or remove the examples that other
    // requests use.
    let passes = [
        (
            &*stage.admin_key,
            "--exclude-method DELETE --exclude-tag tenants --exclude-operation-id create_webhook",
        ),
        (&*stage.admin_key, "--include-method DELETE"),
        (ROOT_KEY, "--include-tag tenants"),
    ];
    for (key, routes) in passes {
        let program = std::env::var_os("TEST_SCHEMATHESIS")
            .expect("TEST_SCHEMATHESIS is unset; run scripts/test");
        let run = Command::new(program)
            .args([
                "run",
                &format!("http://127.0.0.1:{}/openapi.json", instance.port),
                "--checks",
                CHECKS,
            ])
            .args([
                "--header",
                &format!("Authorization: Bearer {key}"),
                "--seed",
                "1",
                "--max-examples",
                "30",
            ])
            .args(["--phases", "examples,coverage,fuzzing", "--no-color"])
            .args(routes.split(' '))
            .current_dir(stage.setup.folder())
            .output()
            .unwrap();
        assert!(
            run.status.success(),
            "{}{}",
            String::from_utf8_lossy(&run.stdout),
            String::from_utf8_lossy(&run.stderr)
        );
        if routes.starts_with("--exclude") {
            assert!(
                admin.list("/v1/products").await.len() > 2,
                "no generated request got as far as storing anything"
            );
        }
    }
}
