//! Ranking by BM25, with a bonus for words that stand together.
//!
//! Nothing is prepared or kept between searches. One pass over the texts counts the query's terms
//! and no other words. That is all that BM25 needs, since we take a text's length in bytes.

use memchr::memmem::Finder;

use super::fold::fold_with_capitals;
use super::query::Query;
use super::term::Term;

/// BM25's `k1`: how much a term gains by being repeated.
const K1: f32 = 0.6;
/// BM25's `b`: how much a long text loses.
const B: f32 = 0.4;
/// Two terms are near each other with at most this many bytes between them.
const MAX_GAP: usize = 6;
/// Multiplies the score of a term that is near another.
const NEAR_BOOST: f32 = 1.2;
/// Multiplies the score of a text that holds every word.
const EVERY_WORD_BOOST: f32 = 1.5;
/// Multiplies it instead if the text holds the query word for word.
const PHRASE_BOOST: f32 = 2.5;

/// A text that matches the query.
pub(super) struct Ranked {
    /// Where the text stands among those that were ranked.
    pub index: usize,
    /// This is 0 for a text that holds the query's words only inside other words.
    pub score: f32,
}

/// The texts that match `query`: best first, and on a tie the later one first.
/// A query without terms matches no text.
pub(super) fn rank(mut query: Query, texts: impl Iterator<Item = impl AsRef<str>>) -> Vec<Ranked> {
    if query.terms.is_empty() {
        return Vec::new();
    }
    let prefixes: Vec<_> =
        query.terms.iter().map(|term| Finder::new(term.prefix()).into_owned()).collect();
    let mut corpus = Corpus { texts: 0, bytes: 0, holders: vec![0.0; query.terms.len()] };
    let mut candidates = Vec::new();
    for (index, text) in texts.enumerate() {
        let text = fold_with_capitals(text.as_ref());
        let folded = text.to_ascii_lowercase();
        let counts = count_terms(&mut query.terms, &text, &places(&prefixes, &folded));
        corpus.add(&text, &counts);
        let has_every_term = counts.len() == query.terms.len();
        let boost = if has_every_term && query.is_phrase_in(&folded) {
            PHRASE_BOOST
        } else if has_every_term || query.is_scattered_in(&folded) {
            EVERY_WORD_BOOST
        } else if counts.is_empty() {
            continue;
        } else {
            1.0
        };
        candidates.push(Candidate { index, length: text.len(), counts, boost });
    }
    let mut ranked: Vec<_> =
        candidates.iter().map(|it| Ranked { index: it.index, score: corpus.score(it) }).collect();
    ranked.sort_unstable_by(|a, b| b.score.total_cmp(&a.score).then(b.index.cmp(&a.index)));
    ranked
}

/// Where a text has a term's prefix, so that the term may occur there.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    offset: usize,
    /// The term's index in the query.
    term: usize,
}

/// The places of all the terms in one text, from left to right.
fn places(prefixes: &[Finder], folded: &str) -> Vec<Place> {
    let mut places = Vec::new();
    for (term, prefix) in prefixes.iter().enumerate() {
        let mut from = 0;
        while let Some(distance) = prefix.find(&folded.as_bytes()[from..]) {
            places.push(Place { offset: from + distance, term });
            from += distance + 1;
        }
    }
    places.sort_unstable();
    places
}

/// A text that matches. Its score must wait until it is known which terms are rare.
struct Candidate {
    index: usize,
    length: usize,
    counts: Vec<TermCount>,
    boost: f32,
}

/// How often one text holds one term.
struct TermCount {
    /// The term's index in the query.
    term: usize,
    /// The sum of the occurrences' worths.
    frequency: f32,
    is_near_another: bool,
}

/// Counts each term that really occurs at one of `places`.
fn count_terms(terms: &mut [Term], text: &str, places: &[Place]) -> Vec<TermCount> {
    let mut counts = Vec::<TermCount>::new();
    // Where the previous occurrence ended, and which of `counts` it went to.
    let mut previous_end = 0;
    let mut previous_slot: Option<usize> = None;
    for &Place { offset, term } in places {
        let Some(occurrence) = terms[term].occurrence_at(text, offset) else { continue };
        let slot = counts.iter().position(|count| count.term == term).unwrap_or_else(|| {
            counts.push(TermCount { term, frequency: 0.0, is_near_another: false });
            counts.len() - 1
        });
        counts[slot].frequency += occurrence.worth;
        if let Some(previous_slot) = previous_slot
            && previous_slot != slot
            && (previous_end..=previous_end + MAX_GAP).contains(&offset)
        {
            counts[slot].is_near_another = true;
            counts[previous_slot].is_near_another = true;
        }
        previous_end = occurrence.end;
        previous_slot = Some(slot);
    }
    counts
}

/// What BM25 must know about all the texts together, whether they match or not.
struct Corpus {
    texts: usize,
    bytes: usize,
    /// For each term, how many texts hold it. A text with only another form counts as less than one.
    holders: Vec<f32>,
}

impl Corpus {
    fn add(&mut self, text: &str, counts: &[TermCount]) {
        self.texts += 1;
        self.bytes += text.len();
        for count in counts {
            self.holders[count.term] += count.frequency.min(1.0);
        }
    }

    #[expect(clippy::cast_precision_loss, reason = "scores are approximate")]
    fn score(&self, candidate: &Candidate) -> f32 {
        let texts = self.texts as f32;
        let mean_length = self.bytes as f32 / texts;
        let damping = K1 * (1.0 - B + B * candidate.length as f32 / mean_length);
        let mut score = 0.0;
        for count in &candidate.counts {
            let idf = ((texts + 1.0) / (self.holders[count.term] + 0.5)).ln();
            let weight = count.frequency / (count.frequency + damping);
            score += idf * weight * if count.is_near_another { NEAR_BOOST } else { 1.0 };
        }
        score * candidate.boost
    }
}

#[cfg(test)]
mod tests {
    use super::super::fold;
    use super::super::random::random_text;
    use super::*;

    fn rank(query: &str, texts: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<usize> {
        let texts: Vec<String> = texts.into_iter().map(|text| text.as_ref().into()).collect();
        super::rank(Query::new(query), texts.iter()).iter().map(|ranked| ranked.index).collect()
    }

    fn finds(query: &str, text: &str) -> bool {
        // The absent word rules out a match on substrings alone.
        rank(&format!("{query} zzz"), [text]) == [0]
    }

    /// `texts` are given best first, so that a tie would reverse them.
    #[track_caller]
    fn assert_order(query: &str, texts: &[&str]) {
        assert_eq!(rank(query, texts), (0..texts.len()).collect::<Vec<_>>(), "{query}");
    }

    #[test]
    fn one_word_in_any_form_finds_a_text() {
        for (query, text) in [
            ("staging database port", "staging database listens on 5433"),
            ("deploys", "Deployed on Fridays"),
            ("using", "use pnpm"),
            ("tried", "try again"),
            ("config", "the configuration"),
            ("configuration", "the config"),
            ("budget", "retryBudget"),
            ("retrybudget", "retryBudget"),
            ("retryBudget", "RETRY_BUDGET"),
            ("client", "src/http_client.rs"),
            ("client", "HTTPClient"),
            ("url", "signed URLs"),
            ("python3", "Python 3"),
            ("c++", "built as C++20"),
            ("resume", "re\u{301}sume\u{301}"),
            ("ÉTÉ", "ete"),
            ("servidoras", "los servidores"),
            ("где база?", "пароль в базе"),
            ("数据库的端口是多少？", "测试数据库监听5433"),
            ("猫在哪里", "我的猫很好"),
            ("localhost:5433", "port 5433"),
            ("«k8s».", "k8s"),
            ("deploy", "→deploy←"),
            ("かめの", "かめがいる"),
            ("redis", "重启redis服务"),
            ("デプロイはいつですか", "金曜日にデプロイする"),
            ("すし", "おすしがすき"),
            ("서버가", "서버는 서울에 있다"),
            ("ข้าว", "กินข้าวแล้ว"),
            ("🚀", "ship it 🚀"),
            ("CAN", "the CAN bus"),
        ] {
            assert!(finds(query, text), "{query}");
        }
    }

    #[test]
    fn a_word_that_only_looks_alike_finds_nothing() {
        for (query, text) in [
            ("port", "support"),
            ("cat", "category"),
            ("commit", "common"),
            ("543", "5433"),
            ("k8s", "k8 8s"),
            ("ताब", "किताब"),
            ("ete", "SOCIÉTÉS"),
            ("without", "with"),
            ("CAN", "we can"),
            ("ガス", "カス"),
        ] {
            assert!(!finds(query, text), "{query}");
        }
    }

    #[test]
    fn stop_words_are_not_terms() {
        let texts = ["what is the port - it's 80?", "这是我的什么书", "これは本です", "что это"];
        for query in
            ["", " ?", "What's the", "what is the - weather?", "这是什么猫", "これは猫です", "что"]
        {
            assert_eq!(rank(query, texts), [0; 0], "{query}");
        }
    }

    #[test]
    fn a_phrase_beats_every_word_which_beats_some() {
        assert_order(
            "\"state of the build\"",
            &["a long line on the State of\nthe build, and more", "build state", "state state"],
        );
        assert_order("red fox", &["a red, fox 1234567", "red big fox"]);
        assert_order("load .env", &["we always, always load .env", ".env load"]);
        let mut texts = vec!["one wombat was in the common room today", "wombat wombat"];
        texts.extend(["common"; 3]);
        assert_eq!(rank("common wombat", texts)[..2], [0, 1]);
    }

    #[test]
    fn rare_near_and_exact_words_count_most() {
        assert_eq!(rank("red fox", ["fox", "red", "red"]), [0, 2, 1]);
        assert_order("red fox hen", &["fox red 123456789", "fox 123456789 red"]);
        assert_order("deploy", &["deploy 1234567", "deployed 12345", "deployctl 1234", "redeploy"]);
        assert_order("fox", &["fox fox", "fox 123", "fox 123456"]);
        assert_order("http_client.rs", &["see src/http_client.rs", "http client rs"]);
        assert_order("#db", &["we moved it all #db", "#db-old"]);
    }

    #[test]
    fn pieces_of_words_find_a_text_only_if_it_holds_them_all() {
        assert_eq!(rank("port base", ["support database", "support", "database"]), [0]);
        assert_eq!(rank("ports", ["support"]), [0; 0]);
    }

    #[test]
    fn the_later_text_wins_a_tie() {
        assert_eq!(rank("fox", ["fox", "hen", "fox", "fox"]), [3, 2, 0]);
    }

    #[test]
    fn a_long_query_is_cut_after_its_first_terms() {
        let numbers: Vec<_> = (100..200).map(|number| number.to_string()).collect();
        assert_eq!(rank(&numbers.join(" "), &numbers), (0..64).rev().collect::<Vec<_>>());
    }

    #[test]
    fn a_text_that_holds_every_word_as_a_substring_is_found() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut found = 0;
        for _ in 0..1_000 {
            let texts = [(); 20].map(|()| random_text(&mut random, 30));
            let query = random_text(&mut random, 3);
            let ranking = rank(&query, &texts);
            if Query::new(&query).terms.is_empty() {
                assert!(ranking.is_empty());
                continue;
            }
            for (index, text) in texts.iter().enumerate() {
                if fold(&query).split_whitespace().all(|word| fold(text).contains(word)) {
                    assert!(ranking.contains(&index), "{query:?} {text:?}");
                    found += 1;
                }
            }
        }
        assert!(found > 1_000);
    }
}
