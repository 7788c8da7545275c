//! The OpenAPI document gives a typed client that works.

use std::process::Command;

use crate::shop::{Shop, sqlite_setup};
use crate::support::{output_of, python};

const PROGRAM: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/clients/shopkeeper.py");

#[tokio::test]
#[ignore = "needs openapi-python-client and mypy: run scripts/test"]
async fn it_imports_sells_pages_and_follows_events() {
    let shop = Shop::empty(sqlite_setup()).await;
    let (folder, url) = (
        shop.instance.setup.folder(),
        format!("http://127.0.0.1:{}", shop.instance.port),
    );
    let document = shop.admin.get("/openapi.json").await;
    std::fs::write(folder.join("openapi.json"), &document.body).unwrap();
    std::fs::write(folder.join("generator.yml"), "post_hooks: []").unwrap();
    let run = |arguments: &str| {
        output_of(
            Command::new(python())
                .args(arguments.split(' '))
                .current_dir(folder)
                .env("no_proxy", "*"),
        )
    };
    let mut generate = Command::new(python());
    generate.args(
        "-m openapi_python_client generate --path openapi.json --config generator.yml --meta none"
            .split(' '),
    );
    let generated = generate.current_dir(folder).output().unwrap();
    let warnings = String::from_utf8_lossy(&generated.stderr);
    assert!(generated.status.success(), "{warnings}");
    assert!(!warnings.contains("omitted"), "{warnings}");

    for (path, item) in document.json()["paths"].as_object().unwrap() {
        for operation in item.as_object().unwrap().values() {
            let (tag, name) = (
                operation["tags"][0].as_str().unwrap(),
                operation["operationId"].as_str().unwrap(),
            );
            assert!(
                folder
                    .join(format!("stockade_client/api/{tag}/{name}.py"))
                    .exists(),
                "it left out {path}"
            );
        }
    }
    std::fs::copy(PROGRAM, folder.join("shopkeeper.py")).unwrap();
    run("-m mypy --strict --follow-imports=silent shopkeeper.py");
    assert_eq!(
        run(&format!("shopkeeper.py {url} {}", shop.admin_key)),
        "done\n"
    );
}
