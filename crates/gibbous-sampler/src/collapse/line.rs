//! Expressions that are affine in a few counts.

use gibbous_expr::{Binary, Graph, Id, Node, Value};

/// The weight of each varying slot in `node`, at the `place` of that slot, and last the constant.
pub(super) fn affine_in<const N: usize>(
    graph: &mut Graph,
    node: Id,
    place: &impl Fn(u32) -> Option<usize>,
) -> Option<[Value; N]> {
    let mut line = [Value::ZERO; N];
    match graph.node(node) {
        _ if !graph.facts(node).varying => line[N - 1] = graph.value(node),
        Node::Input(slot) => line[place(slot)?] = Value::ONE,
        Node::Linear {
            offset,
            terms,
            weights,
        } => {
            line[N - 1] = Value::constant(offset);
            let parts: Vec<_> = terms.iter().copied().zip(weights.to_vec()).collect();
            for (term, weight) in parts {
                let part: [Value; N] = affine_in(graph, term, place)?;
                line = std::array::from_fn(|k| graph.add(line[k], part[k].scaled(weight)));
            }
        }
        Node::Binary(operation @ (Binary::Multiply | Binary::Divide), a, b) => {
            let is_swapped = operation == Binary::Multiply && graph.facts(b).varying;
            let (varying, fixed) = if is_swapped { (b, a) } else { (a, b) };
            line = affine_in(graph, varying, place).filter(|_| !graph.facts(fixed).varying)?;
            line = line.map(|part| match part.is_zero() {
                true => part,
                false => graph.binary(operation, part, graph.value(fixed)),
            });
        }
        _ => return None,
    }
    Some(line)
}
