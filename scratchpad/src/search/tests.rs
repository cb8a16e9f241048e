//! What the tests of folding and ranking share.

/// Up to `most` pieces, from few enough that two such texts often share some.
pub fn random_text(random: &mut fastrand::Rng, most: usize) -> String {
    const PIECES: &str = "port|Deploy|ing|s|HTTP|the|try|e|5|é|É|ß|İ|ø|Σ|ς|баз|а|й|数|据|の|か|が|ｶﾞ|\
        한|하|ไ|ก่|क़|ﬁ|🚀|#|#db|-|_|.|'|(|，| | | | |\n";
    let pieces: Vec<_> = PIECES.split('|').collect();
    (0..random.usize(1..=most)).map(|_| pieces[random.usize(..pieces.len())]).collect()
}

mod filter {

    use crate::search::*;

    #[test]
    fn every_word_must_occur_whatever_its_case_and_accents() {
        let text = "Straße ΟΔΟΣ İstanbul ПРИВЕТ cafe\u{301} resume 数据库 #Tag";
        for words in ["STRASSE", "οδός", "stanb", "#tag привет", "CAFÉ résumé", "据库", " "]
        {
            assert!(Filter::new(words).matches(text), "{words}");
        }
        assert!(!Filter::new("привет мир").matches(text));
    }

    #[test]
    fn a_tag_matches_only_itself() {
        let filter = Filter::new("#v1 ");
        for text in ["#v1", "(#V1).", "#v12 #v1, x", "#v1- x", "#v1. 2", "见#v1的说明"] {
            assert!(filter.matches(text), "{text}");
        }
        for text in ["v1", "#v12", "#v1é", "#v1-old", "#v1_x", "#v1/x", "#v1.2", "a.html#v1"] {
            assert!(!filter.matches(text), "{text}");
        }
        assert!(Filter::new("#12 ").matches("PR#12"));
        assert!(!Filter::new("#数据 ").matches("#数据库"));
        assert!(Filter::new("# c#").matches("c#7"));
    }

    #[test]
    fn a_tag_being_typed_matches_those_that_start_so() {
        assert!(Filter::new("#tag").matches("#tagged"));
        assert!(!Filter::new("#tag ").matches("#tagged"));
        assert!(!Filter::new("#tag t").matches("#tagged"));
    }
}
