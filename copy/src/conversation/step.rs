//! Which `turn_end` belongs to which `assistant_message`. They come in either order, a stop may
//! have no message, and retries and `/btw` add more of both to one step.

use shared_protocol::Stop;

use super::Ending;

/// The ending of each of a step's `messages`, given its `stops` so far.
pub(super) fn endings(
    messages: usize,
    stops: &[Stop],
) -> impl Iterator<Item = Option<Ending>> + use<> {
    let mut stops = stops.to_vec();
    while stops.len() > messages {
        // A failure is the likeliest to have come before any text.
        stops.remove(stops.iter().position(|&stop| is_failure(stop)).unwrap_or(0));
    }
    let ending = |stop| match stop {
        Stop::End => Ending::Finished,
        Stop::Length => Ending::Length,
        Stop::ToolUse => Ending::Narration,
        Stop::Error | Stop::Aborted => Ending::Interrupted,
    };
    stops.into_iter().map(ending).map(Some).chain(std::iter::repeat(None)).take(messages)
}

fn is_failure(stop: Stop) -> bool {
    matches!(stop, Stop::Error | Stop::Aborted)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_without_text_takes_no_other_texts_ending() {
        let pair = |messages, stops: &[Stop]| endings(messages, stops).collect::<Vec<_>>();
        assert_eq!(pair(1, &[Stop::Error, Stop::End]), [Some(Ending::Finished)]);
        assert_eq!(pair(1, &[Stop::End, Stop::Aborted]), [Some(Ending::Finished)]);
        assert_eq!(pair(1, &[Stop::Error, Stop::Error]), [Some(Ending::Interrupted)]);
        assert_eq!(
            pair(2, &[Stop::Error, Stop::End]),
            [Some(Ending::Interrupted), Some(Ending::Finished)]
        );
        assert_eq!(pair(2, &[Stop::Error]), [Some(Ending::Interrupted), None]);
    }
}
