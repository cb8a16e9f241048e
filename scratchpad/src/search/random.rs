//! Random texts for the property tests of folding and ranking.

/// A text of up to `most` pieces. There are few pieces, so that two such texts often share some.
pub fn random_text(random: &mut fastrand::Rng, most: usize) -> String {
    const PIECES: &str = "port|Deploy|ing|s|HTTP|the|try|e|5|é|É|ß|İ|ø|Σ|ς|баз|а|й|数|据|の|か|が|ｶﾞ|\
        한|하|ไ|ก่|क़|ﬁ|🚀|#|#db|-|_|.|'|(|，| | | | |\n";
    let pieces: Vec<_> = PIECES.split('|').collect();
    (0..random.usize(1..=most)).map(|_| pieces[random.usize(..pieces.len())]).collect()
}
