//! Where a delivery may go. The rule itself is tested beside its code; here only the test's own
//! receivers are named.

use serde_json::{Value, json};

use crate::shop::{Shop, sqlite_setup};
use crate::support::{
    Answer, Client, Process, Receiver, eventually, free_port, make_certificate, python,
};

async fn test(admin: &Client, webhook: &Value) -> Value {
    admin
        .post(&format!("/v1/webhooks/{}/test", webhook["id"]), json!({}))
        .await
        .expect(200)
}

#[tokio::test]
async fn without_the_setting_nothing_reaches_loopback_whatever_is_stored() {
    let (setup, receiver) = (sqlite_setup(), Receiver::start().await);
    let allowed = Shop::stocked(setup.clone().with("webhooks.allow_private", true)).await;
    let urls = ["127.0.0.1", "2130706433", "[::ffff:127.0.0.1]", "localhost"];
    let urls = urls.map(|host| json!({ "url": format!("http://{host}:{}/", receiver.port), "types": ["stock.out"] }));
    let mut webhooks = Vec::new();
    for url in &urls {
        webhooks.push(
            allowed
                .admin
                .post("/v1/webhooks", url.clone())
                .await
                .expect(201),
        );
    }
    assert_eq!(test(&allowed.admin, &webhooks[3]).await["ok"], true);
    let key = allowed.admin_key.clone();
    drop(allowed);

    let instance = setup
        .with_variable("http_proxy", format!("http://127.0.0.1:{}", receiver.port))
        .serve()
        .await;
    let admin = instance.client(&key);
    admin
        .record_one("LOBBY", "sale", "COLA", 7)
        .await
        .expect(201);
    for (url, webhook) in urls.iter().zip(&webhooks) {
        let path = format!("/v1/webhooks/{}", webhook["id"]);
        assert!(
            test(&admin, webhook).await["error"]
                .as_str()
                .unwrap()
                .contains("webhooks.allow_private"),
            "{url}"
        );
        eventually("it fails", async || {
            admin
                .get(&path)
                .await
                .text()
                .contains("webhooks.allow_private")
        })
        .await;
    }
    for url in &urls[..3] {
        admin
            .post("/v1/webhooks", url.clone())
            .await
            .expect_problem(422, "invalid", "webhooks.allow_private");
        admin
            .patch(&format!("/v1/webhooks/{}", webhooks[0]["id"]), url.clone())
            .await
            .expect(422);
    }
    assert_eq!(receiver.connections(), 1);
}

#[tokio::test]
async fn a_redirect_is_not_followed_and_each_failure_says_what_to_mend() {
    let shop = Shop::stocked(sqlite_setup().with("webhooks.allow_private", true)).await;
    let target = Receiver::start().await;
    let redirect = format!(
        "HTTP/1.1 307 X\r\nLocation: {}\r\nContent-Length: 0\r\n\r\n",
        target.url()
    );
    let redirecting = Receiver::answering(Answer::Raw(redirect)).await;
    let garbled = Receiver::answering(Answer::Raw("hello\r\n\r\n".into())).await;
    let cases = [
        (
            redirecting.url(),
            "307 Temporary Redirect; redirects are not followed",
        ),
        (garbled.url(), "gave no answer in HTTP"),
        (
            format!("http://127.0.0.1:{}/s3cret-path", free_port()),
            "could not be connected to: Connection refused",
        ),
    ];
    for (url, cause) in cases {
        let result = test(
            &shop.admin,
            &shop
                .admin
                .post(
                    "/v1/webhooks",
                    json!({ "url": url, "types": ["stock.out"] }),
                )
                .await
                .expect(201),
        )
        .await;
        let error = result["error"].as_str().unwrap();
        assert!(result["ok"] == false, "{result}");
        assert!(error.contains(cause), "{result}");
        assert!(!error.contains("s3cret"), "{result}");
    }
    assert_eq!(target.connections(), 0);

    let with_password = target.url().replace("//", "//user:password@");
    for (body, cause) in [
        (
            json!({ "url": target.url().replace("http", "ftp") }),
            "http",
        ),
        (json!({ "url": with_password }), "password"),
        (
            json!({ "url": target.url(), "types": ["sale"] }),
            "movement.recorded",
        ),
    ] {
        shop.admin
            .post("/v1/webhooks", body)
            .await
            .expect_problem(422, "invalid", cause);
    }
}

#[tokio::test]
#[ignore = "needs Python and openssl: run scripts/test"]
async fn a_receivers_certificate_is_checked() {
    const SERVER: &str = "
import http.server, ssl, sys
class Accept(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers['content-length']))
        self.send_response(204)
        self.end_headers()
server = http.server.HTTPServer(('127.0.0.1', int(sys.argv[1])), Accept)
tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
tls.load_cert_chain('cert.pem', 'key.pem')
server.socket = tls.wrap_socket(server.socket, server_side=True)
server.serve_forever()
";
    let (setup, port) = (
        sqlite_setup().with("webhooks.allow_private", true),
        free_port(),
    );
    make_certificate(setup.folder(), "DNS:localhost");
    let mut command = Process::command(setup.folder(), python());
    let _server = Process::start(
        command.args(["-c", SERVER, &port.to_string()]),
        setup.folder().join("tls.log"),
    );
    let trusting = Shop::empty(setup.clone().with_variable("SSL_CERT_FILE", "cert.pem")).await;
    let webhook = json!({ "url": format!("https://localhost:{port}/"), "types": ["stock.out"] });
    let webhook = trusting
        .admin
        .post("/v1/webhooks", webhook)
        .await
        .expect(201);
    eventually("it is delivered", async || {
        test(&trusting.admin, &webhook).await["ok"] == true
    })
    .await;

    let wary = setup.serve().await;
    let result = test(&wary.client(&trusting.admin_key), &webhook).await;
    assert!(
        result["error"].as_str().unwrap().contains("certificate"),
        "{result}"
    );
}
