//! Code blocks. Nothing can be escaped in one, so the macro has to suit the body.

/// The languages of Jira Server, each with its other names. Any other prints an error in the ticket.
const LANGUAGES: &str = "actionscript ada applescript bash=shell=zsh=console=shell-session=shellscript \
    c=h c#=cs=csharp c++=cpp=cc=cxx=hpp css erlang go=golang groovy haskell=hs html java \
    javascript=js=jsx=mjs=cjs json=jsonc=json5=jsonl lua objc=objective-c=objectivec perl=pl php \
    python=py=python3 r ruby=rb scala sh sql=mysql=postgresql=psql=sqlite swift \
    visualbasic=vb=vbnet xml=svg=xsl=xslt yaml=yml";

fn language(name: &str) -> Option<&'static str> {
    // Fences such as `python:main.py` and `js{1,3}` name more than the language.
    let name = name.split([':', ',', '{']).next().filter(|name| !name.is_empty())?;
    let has_name = |names: &&str| names.split(['=']).any(|it| it.eq_ignore_ascii_case(name));
    LANGUAGES.split_ascii_whitespace().find(has_name)?.split('=').next()
}

/// `gap` stands between the macro and the body.
pub fn write(output: &mut Vec<u8>, name: &str, mut body: &str, gap: &str) {
    loop {
        let mut names = memchr::memchr_iter(b'{', body.as_bytes()).filter_map(|at| {
            let is_at = |it: &&str| {
                body.get(at..at + it.len()).is_some_and(|text| text.eq_ignore_ascii_case(it))
            };
            Some((at, ["{code}", "{noformat}"].into_iter().find(is_at)?))
        });
        let named = names.next().map(|(_, name)| name);
        // A body that names both macros is cut in two before the later name, at its line if it can be.
        let (piece, rest) = match names.find(|&(_, name)| Some(name) != named) {
            Some((at, _)) => match body[..at].rfind('\n') {
                Some(newline) => (&body[..newline], &body[newline + 1..]),
                None => body.split_at(at),
            },
            None => (body, ""),
        };
        let markup = match (language(name), named) {
            (_, Some("{code}")) | (None, None) => {
                ["{noformat", "", "}", gap, piece, gap, "{noformat}"]
            }
            (language, _) => ["{code:", language.unwrap_or("none"), "}", gap, piece, gap, "{code}"],
        };
        for text in markup {
            output.extend_from_slice(text.as_bytes());
        }
        if rest.is_empty() {
            return;
        }
        output.extend_from_slice(gap.as_bytes());
        body = rest;
    }
}
