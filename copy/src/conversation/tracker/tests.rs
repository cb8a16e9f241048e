//! The tracker against a simple model of zot, which knows who sent what, over every order.

use std::collections::HashMap;
use std::convert::identity;

use shared_protocol::Stop::{self, Aborted, End, Error, Length, ToolUse};

use super::EventOrder::{Kept, Racing};
use super::*;

/// What one attempt of the model writes, and what other extensions do to it.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Writes {
    Nothing,
    Text,
    Rewritten,
    Blocked,
    /// Text and a call of a tool that the provider runs, which the row does not show as narration.
    ProviderTool,
}
use Writes::{Blocked, Nothing, ProviderTool, Rewritten, Text as Plain};

/// The attempts of one run of the agent. One after an error is a retry, and one after an answer is for a
/// queued prompt.
type Script = &'static [(Writes, Stop)];

const RETRY: Script = &[(Plain, Error), (Plain, End)];
/// Followed by an empty `/btw` reply, this looks like `RETRY` beside a `/btw` that fails.
const TWO_FAILURES: Script = &[(Plain, Error), (Plain, Error)];
const TURNS: &[Script] = &[
    &[(Plain, End)],
    &[(Plain, Length)],
    &[(Plain, Aborted)],
    &[(Plain, Error)],
    &[(Nothing, Error)],
    &[(Nothing, End)],
    &[(Rewritten, End)],
    &[(Rewritten, Aborted)],
    &[(Blocked, End)],
    RETRY,
    &[(Nothing, Error), (Plain, End)],
    &[(Plain, Error), (Nothing, Error)],
    &[(Plain, ToolUse), (Plain, End)],
    &[(ProviderTool, ToolUse), (Plain, Aborted)],
    &[(Blocked, ToolUse), (Rewritten, End)],
    &[(Plain, End), (Plain, End)],
    &[(Plain, End), (Plain, Aborted)],
];
/// Turns that can look like one of those.
const RIVALS: &[Script] = &[&[(Blocked, Aborted)], &[(Blocked, ToolUse), (Blocked, End)]];
const ASIDES: &[Script] =
    &[&[], &[(Plain, End)], &[(Plain, Error)], &[(Nothing, Error)], &[(Nothing, End)]];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Act {
    SavePrompt,
    Start(u32),
    SaveText,
    SendMessage,
    SendStop,
}

#[derive(Clone, Copy, PartialEq)]
enum Thread {
    Main,
    Btw,
}

/// One thing that zot does, and for which attempt.
#[derive(Clone, Copy, Debug)]
struct Action {
    act: Act,
    is_btw: bool,
    attempt: usize,
    writes: Writes,
    stop: Stop,
}

/// The steps of `run`, grouped where zot does them within microseconds. Bit N of `overtaken` puts
/// the Nth attempt's stop before its message, as older hosts can.
fn bursts(run: Script, thread: Thread, overtaken: usize) -> Vec<Vec<Action>> {
    let is_btw = thread == Thread::Btw;
    let mut bursts = Vec::new();
    for (attempt, &(writes, stop)) in run.iter().enumerate() {
        let number = u32::try_from(attempt + 1).expect("a short run");
        let start = match attempt.checked_sub(1).map(|before| run[before].1) {
            Some(Error) => vec![],
            Some(ToolUse) => vec![Act::Start(number)],
            _ => vec![Act::SavePrompt, Act::Start(number)],
        };
        let mut end = vec![Act::SaveText, Act::SendMessage, Act::SendStop];
        end.swap(1, 1 + (overtaken >> attempt & 1));
        let happens = |act: &Act| match act {
            Act::SavePrompt => !is_btw,
            Act::SaveText => !is_btw && writes != Nothing,
            Act::SendMessage => !matches!(writes, Nothing | Blocked),
            _ => true,
        };
        for acts in [start, end] {
            let step = |act| Action { act, is_btw, attempt, writes, stop };
            bursts.push(acts.into_iter().filter(happens).map(step).collect());
        }
    }
    bursts
}

type Grouping = fn(Vec<Vec<Action>>) -> Vec<Vec<Action>>;

fn singly(bursts: Vec<Vec<Action>>) -> Vec<Vec<Action>> {
    bursts.into_iter().flatten().map(|step| vec![step]).collect()
}

fn interleavings(one: &[Vec<Action>], other: &[Vec<Action>]) -> Vec<Vec<Action>> {
    if one.is_empty() || other.is_empty() {
        return vec![[one, other].concat().concat()];
    }
    let starting_with = |first: &[Vec<Action>], second| {
        let rests = interleavings(&first[1..], second).into_iter();
        rests.map(|rest| [first[0].clone(), rest].concat()).collect::<Vec<_>>()
    };
    [starting_with(one, other), starting_with(other, one)].concat()
}

/// The text of a message. One that no row has is named by its place, so that the name gives away
/// no more than zot does.
fn shown(order: &[Action], message: usize) -> String {
    match order[message] {
        Action { is_btw: false, writes: Plain | ProviderTool, attempt, .. } => {
            format!("text {attempt}")
        }
        _ => format!("message at {message}"),
    }
}

/// What `/copy turn` and `/copy N` choose from, and what `/copy btw` gives.
#[derive(Debug, PartialEq)]
struct View {
    /// Each text of the main conversation, and its ending if it is an answer.
    texts: Vec<(String, Option<Ending>)>,
    btw: Option<String>,
}

fn truth(order: &[Action]) -> View {
    let mut view = View { texts: Vec::new(), btw: None };
    for (index, step) in order.iter().enumerate().filter(|(_, step)| step.act == Act::SendMessage) {
        let ending = match step.stop {
            End => Some(Ending::Finished),
            Length => Some(Ending::Length),
            _ => None,
        };
        if step.is_btw {
            view.btw = ending.map(|_| shown(order, index));
        } else {
            view.texts.push((shown(order, index), ending));
        }
    }
    view
}

fn row(step: &Action) -> Option<StoredEntry> {
    let text = format!("text {}", step.attempt);
    let calls_tool = step.stop == ToolUse && step.writes != ProviderTool;
    let ending = if calls_tool { Ending::Narration } else { Ending::Finished };
    let entry = match step.act {
        Act::SavePrompt => Entry::Prompt(text),
        Act::SaveText => Entry::ModelText(ModelText { markdown: text.into(), ending }),
        _ => return None,
    };
    Some(StoredEntry {
        entry,
        time: String::new(),
        ends_in_provider_tool: step.writes == ProviderTool,
    })
}

fn event(order: &[Action], index: usize) -> Option<EventKind> {
    match order[index].act {
        Act::Start(step) => Some(EventKind::TurnStart { step }),
        Act::SendMessage => Some(EventKind::AssistantMessage { text: shown(order, index) }),
        Act::SendStop => Some(EventKind::TurnEnd { stop: order[index].stop }),
        Act::SavePrompt | Act::SaveText => None,
    }
}

/// All that the tracker is told.
fn input(order: &[Action]) -> String {
    let line =
        |(index, step)| format!("{:?}{:?}", row(step).map(|row| row.entry), event(order, index));
    order.iter().enumerate().map(line).collect()
}

/// When the tracker finds the rows in the file.
#[derive(Clone, Copy, PartialEq)]
enum Reading {
    InStep,
    /// Before the first event, as when zot is far ahead of us.
    AllAtOnce,
}

/// What the tracker makes of `order`.
fn tracked(order: &[Action], event_order: EventOrder, reading: Reading) -> View {
    let is_behind = reading == Reading::AllAtOnce;
    let mut tracker = Tracker::default();
    let mut saved = HashMap::new();
    for row in order.iter().filter(|_| is_behind).filter_map(row) {
        tracker.add_row(&row);
    }
    for (index, step) in order.iter().enumerate() {
        row(step).filter(|_| !is_behind).inspect(|row| tracker.add_row(row));
        saved.extend(
            event(order, index).into_iter().flat_map(|event| tracker.observe(event, event_order)),
        );
        if step.act == Act::SaveText && !is_behind {
            let id = RowId::of(&row(step).expect("a row"));
            assert_eq!(tracker.pending_marks()[&id], Mark::HIDDEN, "it may yet be redacted");
        }
    }
    // The saved marks alone must give the same after a restart.
    let texts = order.iter().filter_map(row).filter_map(|row| {
        let mark = saved.get(&RowId::of(&row)).cloned().unwrap_or_default();
        let Entry::ModelText(text) = row.entry else { return None };
        let ModelText { markdown, ending } = mark.apply(text)?;
        Some((markdown.to_string(), Some(ending).filter(|ending| ending.is_answer())))
    });
    View { texts: texts.collect(), btw: tracker.last_btw().map(|text| text.markdown.to_string()) }
}

fn describe(order: &[Action]) -> String {
    let step = |step: &Action| {
        let who = if step.is_btw { "btw" } else { "main" };
        format!("{who} {:?} ({:?}, {:?})\n", step.act, step.writes, step.stop)
    };
    order.iter().map(step).collect()
}

/// Every order of each of `turns` beside each of `asides`.
fn orders(
    turns: &[Script],
    asides: &[Script],
    event_order: EventOrder,
    grouped: Grouping,
) -> Vec<Vec<Action>> {
    let variants = |runs: &[Script], thread| -> Vec<_> {
        let races = |run: Script| 0..if event_order == Kept { 1 } else { 1 << run.len() };
        runs.iter()
            .flat_map(|run| races(run).map(move |race| grouped(bursts(run, thread, race))))
            .collect()
    };
    let turns = variants(turns, Thread::Main);
    let asides = variants(asides, Thread::Btw);
    turns
        .iter()
        .flat_map(|turn| asides.iter().flat_map(|aside| interleavings(turn, aside)))
        .collect()
}

/// Orders can look alike to an extension. The tracker must give the truth of one of them.
fn assert_possible(orders: &[Vec<Action>], rivals: &[Vec<Action>], event_order: EventOrder) {
    let mut truths: HashMap<_, Vec<_>> = HashMap::new();
    for order in orders.iter().chain(rivals) {
        truths.entry(input(order)).or_default().push(truth(order));
    }
    for order in orders {
        let view = tracked(order, event_order, Reading::InStep);
        assert!(truths[&input(order)].contains(&view), "{}{view:?}", describe(order));
    }
}

#[test]
fn every_order_of_whole_attempts_is_tracked_exactly() {
    let orders = [
        orders(TURNS, ASIDES, Kept, identity),
        orders(&[TWO_FAILURES], &ASIDES[..4], Kept, identity),
    ];
    for order in orders.concat() {
        assert_eq!(tracked(&order, Kept, Reading::InStep), truth(&order), "{}", describe(&order));
    }
}

#[test]
fn so_is_every_order_on_a_racing_host_as_far_as_it_can_be_told() {
    let rivals = orders(RIVALS, ASIDES, Racing, identity);
    assert_possible(&orders(TURNS, ASIDES, Racing, identity), &rivals, Racing);
}

#[test]
fn a_btw_between_a_row_its_message_and_its_stop_loses_no_text_and_shows_no_secret() {
    for order in orders(TURNS, ASIDES, Kept, singly) {
        let texts = |view: View| view.texts.into_iter().map(|(text, _)| text).collect::<Vec<_>>();
        let mut tracked = texts(tracked(&order, Kept, Reading::InStep));
        let mut truth = texts(truth(&order));
        // Just then, a `/btw` reply cannot be told from a rewrite.
        if order.iter().any(|step| matches!(step.writes, Rewritten | Blocked)) {
            for texts in [&mut tracked, &mut truth] {
                texts.retain(|text| text.starts_with("text"));
            }
        }
        assert_eq!(tracked, truth, "{}", describe(&order));
    }
}

#[test]
fn a_btw_that_fails_or_is_empty_never_costs_a_retry_its_answer() {
    for order in orders(&[RETRY], ASIDES, Kept, singly) {
        assert_eq!(
            tracked(&order, Kept, Reading::InStep).texts,
            truth(&order).texts,
            "{}",
            describe(&order)
        );
    }
}

#[test]
fn a_tracker_that_is_behind_the_file_catches_up() {
    for order in orders(TURNS, ASIDES, Kept, identity) {
        // Which of several waiting rows was rewritten or blocked cannot be told.
        if order.iter().all(|step| !matches!(step.writes, Rewritten | Blocked)) {
            assert_eq!(
                tracked(&order, Kept, Reading::AllAtOnce).texts,
                truth(&order).texts,
                "{}",
                describe(&order)
            );
        }
    }
}

#[test]
fn without_a_file_the_events_give_the_same_prompts_and_texts() {
    for event_order in [Kept, Racing] {
        for order in orders(TURNS, &[&[]], event_order, identity) {
            let mut tracker = Tracker::default();
            for event in (0..order.len()).filter_map(|index| event(&order, index)) {
                tracker.observe(event, event_order);
            }
            let expected = order.iter().enumerate().filter_map(|(index, step)| match step.act {
                Act::SavePrompt => Some(None),
                Act::SendMessage => {
                    Some(Some((shown(&order, index), matches!(step.stop, End | Length))))
                }
                _ => None,
            });
            let found = tracker.entries().into_iter().map(|entry| match entry {
                Entry::Prompt(_) | Entry::Call(_) => None,
                Entry::ModelText(text) => {
                    Some((text.markdown.to_string(), text.ending.is_answer()))
                }
            });
            assert_eq!(
                found.collect::<Vec<_>>(),
                expected.collect::<Vec<_>>(),
                "{}",
                describe(&order)
            );
        }
    }
}

#[test]
fn a_host_that_never_ends_a_step_cannot_make_events_pile_up() {
    let mut tracker = Tracker::default();
    for _ in 0..3 * MAX_EVENTS {
        tracker.observe(EventKind::AssistantMessage { text: "again".into() }, Kept);
        assert!(tracker.events.len() < MAX_EVENTS);
    }
    assert_eq!(tracker.entries().len(), 3 * MAX_EVENTS);
}

#[test]
fn the_example_in_the_documentation_holds() {
    let row = |text: &str, ending| StoredEntry {
        entry: Entry::ModelText(ModelText { markdown: text.to_owned().into(), ending }),
        time: String::new(),
        ends_in_provider_tool: false,
    };
    let row_a = row("Let me look.", Ending::Narration);
    let row_b = row("Log in with hunter2", Ending::Finished);
    let mut tracker = Tracker::default();
    let mut marks = HashMap::new();
    for (row, shown, stop) in [
        (Some(&row_a), "Let me look.", ToolUse),
        (None, "It is a cache.", End),
        (Some(&row_b), "Log in with [redacted]", Aborted),
    ] {
        row.inspect(|row| tracker.add_row(row));
        tracker.observe(EventKind::AssistantMessage { text: shown.into() }, Kept);
        marks.extend(tracker.observe(EventKind::TurnEnd { stop }, Kept));
    }
    assert_eq!(marks[&RowId::of(&row_a)], Mark::default());
    assert_eq!(
        marks[&RowId::of(&row_b)],
        Mark { ending: Ending::Interrupted, shown: Some("Log in with [redacted]".into()) }
    );
    assert_eq!(*tracker.last_btw().expect("a reply").markdown, "It is a cache.");
}

#[test]
fn a_queued_prompt_that_an_abort_dropped_was_never_said() {
    let submit = |text: &str, queued| EventKind::UserPromptSubmit { text: text.into(), queued };
    let mut tracker = Tracker::default();
    for event in [
        submit("first", false),
        EventKind::TurnStart { step: 1 },
        submit("dropped", true),
        EventKind::TurnEnd { stop: Aborted },
        submit("second", false),
        submit("queued", true),
        EventKind::TurnStart { step: 1 },
    ] {
        tracker.observe(event, Kept);
    }
    let expected = ["first", "second", "queued"].map(|text| Entry::Prompt(text.into()));
    assert_eq!(tracker.entries(), expected);
}
