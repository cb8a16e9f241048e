//! Puts numbered steps back together where the parser's rules for indentation take them apart.

use super::tree::{Block, Item};

/// Adds an item to the lists at the end of `blocks`, or with `is_first` starts one.
pub fn push_item<'a>(blocks: &mut Vec<Block<'a>>, item: Item<'a>, is_first: bool) {
    if !is_first
        && let Some(Block::List(items)) = blocks.last_mut()
        && let Some(previous) = items.last_mut()
    {
        let has_substeps = last_item(&previous.blocks).is_some_and(|last| last.number.is_some());
        if item.indent >= previous.indent + 2 && (item.number == Some(1) || has_substeps) {
            return push_item(&mut previous.blocks, item, !has_substeps);
        }
        // Counting from 1 again starts another list.
        if item.number != Some(1) || previous.number <= Some(1) {
            return items.push(item);
        }
    } else if let Some(steps) = rejoin(blocks, &item) {
        return steps.push(item);
    }
    blocks.push(Block::List(vec![item]));
}

/// If `next` continues earlier steps, moves the code, quotes and bullets since into the last one.
fn rejoin<'a, 'b>(blocks: &'b mut Vec<Block<'a>>, next: &Item) -> Option<&'b mut Vec<Item<'a>>> {
    let previous = next.number?.checked_sub(1)?;
    let at = blocks.iter().rposition(|block| match block {
        Block::List(items) => items[0].number.is_some(),
        other => !matches!(other, Block::Code { .. } | Block::Quote(_)),
    })?;
    last_item(&blocks[..=at]).filter(|step| step.number == Some(previous))?;
    let between = blocks.split_off(at + 1);
    let Some(Block::List(steps)) = blocks.last_mut() else { return None };
    steps.last_mut()?.blocks.extend(between);
    Some(steps)
}

/// Completes the list at the end of `blocks`.
pub fn finish_list(blocks: &mut Vec<Block>) {
    match &mut blocks[..] {
        // Bullets belong to the step before them if they are indented, or the step before that has some.
        [.., Block::List(steps), Block::List(bullets)] if bullets[0].number.is_none() => {
            let follows_suit = matches!(&steps[..], [.., it, _] if last_item(&it.blocks).is_some());
            if let Some(step) = steps.last_mut().filter(|step| step.number.is_some())
                && (follows_suit || bullets[0].indent > step.indent)
            {
                step.blocks.push(Block::List(std::mem::take(bullets)));
                blocks.pop();
            }
        }
        // One number on every step leaves the counting to the reader.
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

fn last_item<'a, 'b>(blocks: &'b [Block<'a>]) -> Option<&'b Item<'a>> {
    if let Some(Block::List(items)) = blocks.last() { items.last() } else { None }
}
