//! The secrets here are put together at run time, so that no scanner takes this file for a leak.

use super::*;

/// `length` characters that every format's alphabet has.
fn body(length: usize) -> String {
    "0123456789".chars().cycle().take(length).collect()
}

fn key(kind: &str, line_end: &str) -> String {
    let line = "Ab+/9xYz".repeat(8);
    let lines = [
        &format!("-----BEGIN {kind}-----"),
        &line,
        &line,
        "Zz9=",
        &format!("-----END {kind}-----"),
    ];
    lines.join(line_end)
}

fn hidden(text: &str) -> String {
    let mut text = text.to_owned();
    Hider::default().hide(&mut text);
    text
}

#[test]
fn every_format_is_hidden_at_its_lengths_and_at_no_other() {
    for format in TOKENS {
        let token = |length| format!("{}{}", format.prefix, body(length));
        for length in [*format.length.start(), *format.length.end()] {
            let expected = format!("雪=[hidden {}], and", format.name);
            assert_eq!(hidden(&format!("雪={}, and", token(length))), expected);
        }
        for length in [format.length.start() - 1, format.length.end() + 1] {
            assert_eq!(hidden(&token(length)), token(length));
        }
    }
}

/// These are written out apart from the table, in the shapes that the issuers give.
#[test]
fn tokens_of_the_issuers_shapes_are_hidden() {
    let mixed = |length: usize| "aZ9".repeat(length)[..length].to_owned();
    let url_safe = |length: usize| "-_aZ9".repeat(length)[..length].to_owned();
    for (prefix, rest) in [
        ("sk-ant-", format!("api03-{}AA", url_safe(93))),
        ("sk-ant-", format!("admin01-{}AA", url_safe(93))),
        ("sk-proj-", format!("{0}T3BlbkFJ{0}", url_safe(74))),
        ("sk-", format!("{0}T3BlbkFJ{0}", mixed(20))),
        ("sk-or-v1-", "0f".repeat(32)),
        ("ghp_", mixed(36)),
        ("ghs_", format!("12345_{0}.{0}.{0}", url_safe(170))),
        ("github_pat_", format!("{}_{}", mixed(22), mixed(59))),
        ("glpat-", format!("{}.01.{}", url_safe(40), body(9))),
        ("AKIA", "QZ27".repeat(4)),
        ("AIza", url_safe(35)),
        ("xoxb-", format!("{}-{}-{}", body(12), body(13), mixed(24))),
        ("xoxp-", format!("{0}-{0}-{0}-{1}", body(12), "0f".repeat(16))),
        ("xapp-", format!("1-A{}-{}-{}", body(10), body(13), "0f".repeat(32))),
        ("hooks.slack.com/services/", format!("T{0}/B{0}/{1}", body(10), mixed(24))),
        ("sk_live_", mixed(99)),
        ("ATATT3", format!("{}={}", url_safe(177), body(8))),
    ] {
        let text = hidden(&format!("Use {prefix}{rest}. Then go."));
        assert!(text.starts_with("Use [hidden ") && text.ends_with("]. Then go."), "{text}");
    }
}

#[test]
fn ordinary_text_stays_as_it_is() {
    for text in [
        "Tokens start with ghp_, sk-ant- or xoxb-your-token, as in sk_live_xxx.",
        "npm_config_registry, hf_hub_download and task-runner-for-the-nightly-builds",
        "MKASIAVLLAGLLSAQAWAETPKDLYEKCAKIAGHDPEFMKTVADQAVLGKDW",
        "data/nyc_boroughs_population_by_census_tract_2020_final.csv",
        "network_test_connectionTimeoutRetriesTwice",
        "lib\\highs_solver_default_options_for_large_models.py",
        "ASIA\nEUROPE\nAFRICA\nMENA",
        "glpat-xxx\ndocker-compose-production.yml",
        "glpat-xxx.................",
        "TOKEN=glpat-your-token\nGITLAB_API_URL=https://example.com",
        "commit da39a3ee5e6b4b0d3255bfef95601890afd80709, password=hunter2",
        "It starts with -----BEGIN RSA PRIVATE KEY----- and ends with -----END RSA PRIVATE KEY-----.",
        "a\\_b \x1b[1mbold\x1b[0m",
        &format!("sk-or-v1-{}", "g".repeat(64)),
        &format!("AKIA{}", "a".repeat(16)),
        &format!("ghp_{}", "a-".repeat(18)),
        &key("PUBLIC KEY", "\n"),
        &key("CERTIFICATE", "\n"),
    ] {
        assert_eq!(hidden(text), text);
    }
}

#[test]
fn a_token_is_found_whatever_stands_before_it_or_splits_it() {
    let start = body(20);
    let end = body(16);
    for (text, expected) in [
        (format!("a\\nghp_{start}{end}\\n"), "a\\n@\\n"),
        (format!("https://x:ghp_{start}{end}@host"), "https://x:@@host"),
        (format!("\x1b[31mghp_\x1b[m\x1b[K{start}{end} 雪"), "\x1b[31m@ 雪"),
        (format!("\x1b]8;;https://host/?t=ghp_{start}{end}\x07"), "\x1b]8;;https://host/?t=@\x07"),
        (format!("a\\_b ghp\\_{start}{end}"), "a\\_b @"),
        (format!("ghs_{start}{end}\n{start} next"), &format!("@\n{start} next")),
        (format!("ghs_{start}{end}\nghs_{start}{end}"), "@\n@"),
    ] {
        assert_eq!(hidden(&text).replace("[hidden GitHub token]", "@"), expected, "{text:?}");
    }
}

#[test]
fn a_keys_data_needs_no_digit_and_prose_far_below_its_label_stays() {
    let label = key("PRIVATE KEY", "\n").lines().next().map(String::from).expect("a line");
    assert_eq!(hidden(&format!("{label}\n{}", "AbCd".repeat(16))), "[hidden private key]");
    let prose = format!("{label}\n{}{}", "Note: this is no key.\n".repeat(20), "Ab9".repeat(20));
    assert_eq!(hidden(&prose), prose);
}

#[test]
fn a_key_is_hidden_in_json_that_escapes_its_slashes() {
    let json = key("PRIVATE KEY", "\\n").replace('/', "\\/");
    assert_eq!(hidden(&format!("\"{json}\"")), "\"[hidden private key]\"");
}

#[test]
fn a_token_is_hidden_after_an_escape_and_within_emphasis() {
    let befores =
        ["\\n", "%20", "%3D", "%EF", "\\u003d", "\x1b[1m", "\x1b[K", "\\033[0m", "-u", "密钥是"];
    let emphases = [("_", "_"), ("__", "__"), ("_Use ", "._"), ("", "--or not")];
    for (before, after) in befores.map(|before| (before, "")).into_iter().chain(emphases) {
        for format in TOKENS {
            let token = format!("{}{}", format.prefix, body(*format.length.end()));
            let expected = format!("see{before}[hidden {}]{after}", format.name);
            let gap = if before.is_empty() { " " } else { "" };
            let text = hidden(&format!("see{gap}{before}{token}{after}"));
            assert_eq!(text.replacen(gap, "", 1), expected);
        }
    }
    let ends_in_underscore = format!("AIza{}_", body(34));
    assert_eq!(hidden(&format!("_{ends_in_underscore}_")), "_[hidden Google key]_");
    assert_eq!(hidden(&format!("sk-proj-{}-", body(99))), "[hidden OpenAI key]-");
}

#[test]
fn a_mention_of_a_keys_first_line_is_no_key() {
    let mention = "It starts with `-----BEGIN PRIVATE KEY-----`. Do NOT commit it.";
    for rest in [
        "The check is in src/main/java/com/example/security/oauth2/KeyLoader.java.",
        "See /Users/Ann/Projects/MyShop/Sources/App/Security/Keys, up to -----END PRIVATE KEY-----",
        &format!("It came with commit {}.", "0f".repeat(20)),
        &format!("Its fingerprint is {}.", "0F".repeat(20)),
        &format!("Comment: none\n{} sha512-{}", "word ".repeat(40), "aZ9".repeat(29)),
        &key("CERTIFICATE", "\n"),
    ] {
        let text = format!("{mention} {rest}");
        assert_eq!(hidden(&text), text);
    }
    let text = format!("{mention}\n{}", key("PRIVATE KEY", "\n"));
    assert_eq!(hidden(&text), format!("{mention}\n{HIDDEN_KEY}"));
}

#[test]
fn a_keys_comments_may_be_many_and_long() {
    for line_end in ["\n", "\\n", " ", "\n> "] {
        for (count, words) in [(5, 8), (1, 100)] {
            let comments = format!("{line_end}Comment: {}", "word ".repeat(words)).repeat(count);
            let label = "BLOCK-----";
            let text = key("PGP PRIVATE KEY BLOCK", line_end);
            assert_eq!(hidden(&text.replacen(label, &[label, &comments].concat(), 1)), HIDDEN_KEY);
        }
    }
}

#[test]
fn keys_of_random_data_are_hidden_whole() {
    use base64::prelude::*;
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..500 {
        let bytes: Vec<_> = (0..random.usize(48..400)).map(|_| random.u8(..)).collect();
        let mut data = BASE64_STANDARD.encode(bytes);
        let width = random.usize(40..=76);
        for line in (1..data.len().div_ceil(width)).rev() {
            data.insert(line * width, '\n');
        }
        let text = format!("-----BEGIN {0}-----\n{data}\n-----END {0}-----", "PRIVATE KEY");
        assert_eq!(hidden(&text), HIDDEN_KEY);
    }
}

#[test]
fn a_private_key_is_hidden_however_its_lines_are_joined() {
    for kind in ["PRIVATE KEY", "RSA PRIVATE KEY", "OPENSSH PRIVATE KEY", "PGP PRIVATE KEY BLOCK"] {
        for line_end in ["\n", "\r\n", "\\n", " ", "", "\n> ", "\n+", "\n-", "\\n\" +\n    \""] {
            let text = format!("a {} b", key(kind, line_end));
            assert_eq!(hidden(&text), "a [hidden private key] b", "{text}");
        }
    }
    let whole = key("RSA PRIVATE KEY", "\n");
    let headers = format!("\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,{}\n\n", body(32));
    assert_eq!(hidden(&whole.replacen('\n', &headers, 1)), HIDDEN_KEY);
    assert_eq!(
        hidden(&whole.replace("\nZz9=\n-----END RSA PRIVATE KEY-----", "\nWhy?")),
        "[hidden private key]\nWhy?"
    );
    let hash = "0f".repeat(20);
    assert_eq!(hidden(&format!("{whole}\n{hash}")), format!("{HIDDEN_KEY}\n{hash}"));
}

#[test]
fn a_key_that_was_cut_off_is_hidden_with_its_short_last_line() {
    for line_end in ["\n", "\r\n", "\\n", "\\r\\n", "\n> ", "\n    ", "\n-", "  \n", "\n# "] {
        let whole = key("PRIVATE KEY", line_end);
        let (data, _) = whole.split_once("Zz9=").expect("a last line");
        for last_line in ["Zz9=", "x", "q8/Zt+w1Lm0"] {
            for after in ["", "\n", "\r\nWhy?", "\\n", "\", \"id\": 1", "`", "'", " \n", "...", "…"]
            {
                let text = format!("{data}{last_line}{after}");
                assert_eq!(hidden(&text), format!("{HIDDEN_KEY}{after}"), "{text:?}");
            }
        }
    }
    let whole = key("PRIVATE KEY", "\n");
    let (data, _) = whole.split_once("\nZz9=").expect("a last line");
    for after in [
        "\nWhy?",
        "\nIt fails",
        "\nIt's mine",
        "\n\nThanks",
        "\n```\nThanks",
        " please",
        "\",\"id\":1",
    ] {
        assert_eq!(hidden(&format!("{data}{after}")), format!("{HIDDEN_KEY}{after}"));
    }
}

#[test]
fn a_secret_counts_once_however_often_it_appears() {
    let mut hider = Hider::default();
    for prefix in ["ghp_", "ghp\\_", "gho_"] {
        hider.hide(&mut format!("{prefix}{}", body(36)));
    }
    assert_eq!(hider.count(), 2);
}

#[test]
fn no_mixture_of_pieces_lets_a_whole_secret_through() {
    let token = format!("{}{}", "ghp_", "a1".repeat(18));
    let whole_key = key("PRIVATE KEY", "\n");
    let spaced_token = format!(" {token} ");
    let long = body(30);
    let pieces = [
        &*spaced_token,
        &whole_key,
        &long,
        "glpat-",
        "sk-",
        "AKIA",
        "-----",
        "BEGIN ",
        "PRIVATE KEY-----",
        "-----END",
        "\n",
        "\\",
        "_",
        "\x1b[",
        "\x1b]",
        "m",
        "雪",
        ".",
        " ",
    ];
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..5000 {
        let text: String = (0..8).filter_map(|_| random.choice(pieces)).collect();
        let result = hidden(&text);
        assert!(!result.contains(&token[4..]) && !result.contains("Ab+/"), "{text:?}: {result:?}");
    }
}
