//! The tokens that an export hides.
//!
//! The lengths and alphabets are those of the issuers' documentation and of the scanners gitleaks,
//! Betterleaks and trufflehog. A row is worth having only if its prefix and length together never
//! occur in ordinary text or code.

use std::ops::RangeInclusive;

use self::Alphabet::{Alphanumeric, AlphanumericAnd, Base64Url, Hex, UpperCase};

pub struct TokenFormat {
    /// What the export calls it.
    pub name: &'static str,
    pub prefix: &'static str,
    alphabet: Alphabet,
    /// How many characters follow the prefix.
    pub length: RangeInclusive<usize>,
}

#[derive(Clone, Copy)]
enum Alphabet {
    /// Digits and the letters `a` to `f`.
    Hex,
    /// Digits and capital letters.
    UpperCase,
    /// Digits and letters of either case.
    Alphanumeric,
    /// Digits, letters, `-` and `_`.
    Base64Url,
    /// Digits, letters and these characters.
    AlphanumericAnd(&'static str),
}

impl TokenFormat {
    /// Whether `byte` can be a part of what follows the prefix.
    pub fn allows(&self, byte: u8) -> bool {
        match self.alphabet {
            Hex => matches!(byte, b'0'..=b'9' | b'a'..=b'f'),
            UpperCase => byte.is_ascii_digit() || byte.is_ascii_uppercase(),
            Alphanumeric => byte.is_ascii_alphanumeric(),
            Base64Url => byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'),
            AlphanumericAnd(others) => {
                byte.is_ascii_alphanumeric() || others.as_bytes().contains(&byte)
            }
        }
    }
}

const fn token(
    name: &'static str,
    prefix: &'static str,
    alphabet: Alphabet,
    length: RangeInclusive<usize>,
) -> TokenFormat {
    TokenFormat { name, prefix, alphabet, length }
}

/// Where two prefixes match at one place, only the earlier row is tried.
pub const TOKENS: &[TokenFormat] = &[
    // The body starts with the kind of key, such as `api03-`, `admin01-` or `oat01-`.
    token("Anthropic key", "sk-ant-", Base64Url, 101..=103),
    token("OpenAI key", "sk-proj-", Base64Url, 48..=156),
    token("OpenAI key", "sk-svcacct-", Base64Url, 48..=156),
    token("OpenAI key", "sk-admin-", Base64Url, 48..=156),
    token("OpenRouter key", "sk-or-v1-", Hex, 64..=64),
    token("Google key", "AIza", Base64Url, 35..=35),
    token("Google key", "AQ.Ab8RN6", Base64Url, 44..=44),
    token("Groq key", "gsk_", Alphanumeric, 52..=52),
    token("xAI key", "xai-", AlphanumericAnd("_"), 80..=80),
    token("Hugging Face token", "hf_", Alphanumeric, 34..=34),
    token("GitHub token", "ghp_", Alphanumeric, 36..=36),
    token("GitHub token", "gho_", Alphanumeric, 36..=36),
    token("GitHub token", "ghu_", Alphanumeric, 36..=36),
    token("GitHub token", "ghr_", Alphanumeric, 36..=76),
    // An installation's token may also be a JWT of about 520 characters.
    token("GitHub token", "ghs_", AlphanumericAnd("._-"), 36..=1000),
    token("GitHub token", "github_pat_", AlphanumericAnd("_"), 82..=82),
    token("GitLab token", "glpat-", AlphanumericAnd("._-"), 20..=313),
    token("AWS key ID", "AKIA", UpperCase, 16..=16),
    token("AWS key ID", "ASIA", UpperCase, 16..=16),
    token("AWS Bedrock key", "ABSK", AlphanumericAnd("+/="), 109..=271),
    token("Slack token", "xoxb-", AlphanumericAnd("-"), 27..=170),
    token("Slack token", "xoxp-", AlphanumericAnd("-"), 61..=170),
    token("Slack token", "xoxe-", AlphanumericAnd("-"), 61..=170),
    token("Slack token", "xapp-", AlphanumericAnd("-"), 61..=170),
    token("Slack webhook", "hooks.slack.com/services/", AlphanumericAnd("+/"), 43..=56),
    token("Stripe key", "sk_live_", Alphanumeric, 24..=247),
    token("Stripe key", "sk_test_", Alphanumeric, 24..=247),
    token("Stripe key", "rk_live_", Alphanumeric, 24..=247),
    token("Stripe key", "rk_test_", Alphanumeric, 24..=247),
    token("Atlassian token", "ATATT3", AlphanumericAnd("_-="), 186..=186),
    token("npm token", "npm_", Alphanumeric, 36..=36),
    token("PyPI token", "pypi-AgEIcHlwaS5vcmc", Base64Url, 50..=1000),
    token("Docker token", "dckr_pat_", Base64Url, 27..=27),
    // OpenAI's older keys have this prefix alone, so this row must follow the others with `sk-`.
    token("OpenAI key", "sk-", Alphanumeric, 48..=48),
];
