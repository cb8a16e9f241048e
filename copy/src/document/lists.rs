//! Puts numbered steps back together where the parser's rules for indentation take them apart.
//!
//! To the parser, what belongs to a step must be indented as far as the step's text. Models often
//! indent it less, so the parser finds three lists here, where the model meant one:
//!
//! ```text
//! 1. Build
//!   - fast
//! 2. Test
//! ```
//!
//! Each function takes `blocks`, which holds what has been read so far of the document, or of the
//! quote or the item that the list stands in. A *step* is an item with a number.

use super::tree::{Block, Item};

/// Adds an item with which the parser starts a list. It may yet continue an earlier list.
pub fn push_first_item<'a>(blocks: &mut Vec<Block<'a>>, item: Item<'a>) {
    match resume_steps(blocks, &item) {
        Some(steps) => steps.push(item),
        None => blocks.push(Block::List(vec![item])),
    }
}

/// Adds an item with which the parser continues the list at the end of `blocks`. It may yet be a
/// substep of the item before it, or start a new list.
pub fn push_later_item<'a>(blocks: &mut Vec<Block<'a>>, item: Item<'a>) {
    let Some(Block::List(items)) = blocks.last_mut() else { return push_first_item(blocks, item) };
    let Some(previous) = items.last_mut() else { return push_first_item(blocks, item) };
    let is_indented = item.indent >= previous.indent + 2;
    let has_substeps = last_item(&previous.blocks).is_some_and(|last| last.number.is_some());
    let is_first_step = item.number == Some(1);
    if is_indented && has_substeps {
        push_later_item(&mut previous.blocks, item);
    } else if is_indented && is_first_step {
        push_first_item(&mut previous.blocks, item);
    } else if is_first_step && previous.number.is_some_and(|number| number > 1) {
        // Counting from 1 again starts another list.
        blocks.push(Block::List(vec![item]));
    } else {
        items.push(item);
    }
}

/// If `next` has the number that follows an earlier list's last step, and only code, quotes and
/// bullets stand between the two, moves those into that step and returns the earlier list.
fn resume_steps<'a, 'b>(
    blocks: &'b mut Vec<Block<'a>>,
    next: &Item,
) -> Option<&'b mut Vec<Item<'a>>> {
    let previous_number = next.number?.checked_sub(1)?;
    let can_stand_between = |block: &Block| match block {
        Block::List(items) => items[0].number.is_none(),
        other => matches!(other, Block::Code { .. } | Block::Quote(_)),
    };
    let index = blocks.iter().rposition(|block| !can_stand_between(block))?;
    if last_item(&blocks[..=index])?.number != Some(previous_number) {
        return None;
    }
    let between = blocks.split_off(index + 1);
    let Some(Block::List(steps)) = blocks.last_mut() else { return None };
    steps.last_mut()?.blocks.extend(between);
    Some(steps)
}

/// Applies the rules that need a whole list to the one at the end of `blocks`.
pub fn finish_list(blocks: &mut Vec<Block>) {
    match &mut blocks[..] {
        // Bullets after a step belong to it if they are indented. They also do if the step before
        // it ends with a list, since the model then writes all its steps in that way.
        [.., Block::List(steps), Block::List(bullets)] if bullets[0].number.is_none() => {
            let previous_has_list =
                matches!(&steps[..], [.., previous, _] if last_item(&previous.blocks).is_some());
            if let Some(step) = steps.last_mut().filter(|step| step.number.is_some())
                && (previous_has_list || bullets[0].indent > step.indent)
            {
                step.blocks.push(Block::List(std::mem::take(bullets)));
                blocks.pop();
            }
        }
        // A model that writes the same number on every step expects them to be counted.
        [.., Block::List(steps)] => {
            if let Some(first) = steps[0].number
                && steps.iter().all(|step| step.number == Some(first))
            {
                for (step, number) in steps.iter_mut().zip(first..) {
                    step.number = Some(number);
                }
            }
        }
        _ => {}
    }
}

/// If `blocks` ends with a list, the last item of that list.
fn last_item<'a, 'b>(blocks: &'b [Block<'a>]) -> Option<&'b Item<'a>> {
    if let Some(Block::List(items)) = blocks.last() { items.last() } else { None }
}
