//! The `native` route, against the clipboard of the system that the test runs on.

use fake_zot::Sandbox;

use self::system::SystemClipboard;
use super::copy_and_exit;

/// One test covers both kinds of text, because two tests would run at once on the one clipboard.
#[test]
#[ignore = "overwrites the clipboard on macOS and Windows, and needs Xvfb and xclip on Linux"]
fn the_native_clipboard_keeps_plain_and_rich_text_after_the_extension_exits() {
    let sandbox = Sandbox::default();
    sandbox.write("state/copy.json", r#"{"clipboard":"native"}"#);
    let clipboard = SystemClipboard::open();
    let line_end = if cfg!(windows) { "\r\n" } else { "\n" };
    // The process id keeps the text of an earlier run from passing for this one's.
    let id = std::process::id();
    let answer = format!("**naïve 雪** 🎉\nrun {id}");

    let reply = copy_and_exit(&sandbox, &clipboard.variables(), &answer, "");
    assert!(reply.starts_with("copied") && reply.contains("with native"), "{reply}");
    assert_eq!(clipboard.text(), format!("**naïve 雪** 🎉{line_end}run {id}"));

    let reply = copy_and_exit(&sandbox, &clipboard.variables(), &answer, "html");
    assert!(reply.starts_with("copied") && reply.contains("with native"), "{reply}");
    assert_eq!(clipboard.text(), format!("naïve 雪 🎉{line_end}run {id}"));
    let html = clipboard.html();
    assert!(html.contains("<strong>naïve 雪</strong> 🎉<br>"), "{html}");
}

/// On Linux the route leads to X11, so the test starts an X server of its own.
#[cfg(target_os = "linux")]
mod system {
    use fake_zot::Sandbox;

    use crate::servers::XServer;

    pub struct SystemClipboard(XServer);

    impl SystemClipboard {
        pub fn open() -> Self {
            Self(XServer::start())
        }

        /// What the extension needs in its environment to find this clipboard.
        pub fn variables(&self) -> Vec<(&str, &str)> {
            vec![("DISPLAY", &self.0.display)]
        }

        pub fn text(&self) -> String {
            self.0.paste(&Sandbox::default(), "UTF8_STRING")
        }

        pub fn html(&self) -> String {
            self.0.paste(&Sandbox::default(), "text/html")
        }
    }
}

/// macOS and Windows have one clipboard for the whole login, which every process finds by itself.
#[cfg(not(target_os = "linux"))]
mod system {
    use std::cell::RefCell;

    pub struct SystemClipboard(RefCell<arboard::Clipboard>);

    impl SystemClipboard {
        pub fn open() -> Self {
            Self(arboard::Clipboard::new().expect("the system has a clipboard").into())
        }

        #[expect(clippy::unused_self, reason = "the version for Linux needs it")]
        pub fn variables(&self) -> Vec<(&str, &str)> {
            Vec::new()
        }

        pub fn text(&self) -> String {
            self.0.borrow_mut().get().text().expect("the clipboard holds text")
        }

        pub fn html(&self) -> String {
            self.0.borrow_mut().get().html().expect("the clipboard holds HTML")
        }
    }
}
