//! Just enough WebDriver to use the console as a person would, in headless Chromium.

use std::{fs::File, process::Command};

use serde_json::{Value, json};

use super::{
    client::{Process, agent, captured},
    *,
};

pub const ENTER: &str = "\u{E007}";

pub struct Browser {
    session: String,
    _driver: Process,
}

impl Browser {
    pub fn start(site: &Site) -> Self {
        let log = File::create(site.path("driver.log")).unwrap();
        let driver = Process(
            Command::new("chromedriver").arg("--port=0").stdout(log).spawn().expect("chromedriver"),
        );
        let port = wait_for("chromedriver", || {
            captured(r"successfully on port (\d+)\.", &read(site, "driver.log"))
        });
        let arguments = [
            "--headless",
            "--no-sandbox",
            "--disable-dev-shm-usage",
            "--window-size=1280,900",
            "--no-proxy-server",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        ];
        let wanted = json!({"acceptInsecureCerts": true, "goog:chromeOptions": {"args": arguments}, "goog:loggingPrefs": {"browser": "WARNING"}});
        let mut browser =
            Self { session: format!("http://127.0.0.1:{port}/session"), _driver: driver };
        let session = browser.ask("", json!({"capabilities": {"alwaysMatch": wanted}})).unwrap();
        browser.session += &format!("/{}", session["sessionId"].as_str().unwrap());
        browser
    }

    fn ask(&self, path: &str, body: Value) -> Result<Value, Value> {
        let mut response =
            agent().post(format!("{}{path}", self.session)).send(body.to_string()).unwrap();
        let mut answer: Value =
            serde_json::from_str(&response.body_mut().read_to_string().unwrap()).unwrap();
        if response.status().is_success() { Ok(answer["value"].take()) } else { Err(answer) }
    }

    pub fn open(&self, url: &str) {
        self.ask("/url", json!({"url": url})).unwrap();
    }

    /// Tries until it works, as a live page may be replacing the element just then.
    #[track_caller]
    fn act(&self, xpath: &str, action: &str, body: &Value) {
        wait_for(xpath, || {
            let element = self.ask("/element", json!({"using": "xpath", "value": xpath})).ok()?;
            let id = element.as_object()?.values().next()?.as_str()?;
            self.ask(&format!("/element/{id}/{action}"), body.clone()).ok()
        });
    }

    /// A link, button or option, by the start of its text.
    #[track_caller]
    pub fn click(&self, text: &str) {
        let xpath = format!(
            "//*[self::a or self::button or self::option][starts-with(normalize-space(), '{text}')]"
        );
        self.act(&xpath, "click", &json!({}));
    }

    /// Into the field that has this label.
    #[track_caller]
    pub fn type_into(&self, label: &str, text: &str) {
        let xpath = format!(
            "//*[@id = //label[starts-with(., '{label}')]/@for or @aria-label = '{label}']"
        );
        self.act(&xpath, "value", &json!({"text": text}));
    }

    /// A key, with no field in focus.
    #[track_caller]
    pub fn press(&self, key: &str) {
        self.act("//body", "value", &json!({"text": key}));
    }

    /// What can be seen of the page.
    pub fn text(&self) -> String {
        let text = self
            .ask("/execute/sync", json!({"script": "return document.body.innerText", "args": []}));
        text.ok().and_then(|text| text.as_str().map(str::to_owned)).unwrap_or_default()
    }

    /// Makes the window a small phone's, whose text is set to twice the usual size.
    pub fn use_phone_with_large_text(&self) {
        let screen = json!({"width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": false});
        let text = json!({"fontSizes": {"standard": 32, "fixed": 26}});
        for (cmd, params) in
            [("Emulation.setDeviceMetricsOverride", screen), ("Page.setFontSizes", text)]
        {
            self.ask("/goog/cdp/execute", json!({"cmd": cmd, "params": params})).unwrap();
        }
    }

    /// By how many pixels the page is wider than the window.
    pub fn overflow(&self) -> Value {
        let script =
            "const page = document.documentElement; return page.scrollWidth - page.clientWidth";
        self.ask("/execute/sync", json!({"script": script, "args": []})).unwrap()
    }

    /// Never reloads, so a change must come from the page itself.
    #[track_caller]
    pub fn sees(&self, text: &str) {
        wait_for(text, || self.text().contains(text).then_some(()));
    }

    pub fn cookie(&self, name: &str) -> Value {
        let mut response = agent().get(format!("{}/cookie/{name}", self.session)).call().unwrap();
        let answer = response.body_mut().read_to_string().unwrap();
        serde_json::from_str::<Value>(&answer).unwrap()["value"].take()
    }

    /// Errors of the script, and whatever the Content-Security-Policy blocked.
    pub fn complaints(&self) -> Vec<Value> {
        serde_json::from_value(self.ask("/se/log", json!({"type": "browser"})).unwrap()).unwrap()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let _ = agent().delete(&self.session).call();
    }
}
