use crate::catalog::Type;
use crate::plan::{Column, ColumnMarks, ColumnSet};

#[test]
fn a_set_holds_just_its_columns_wherever_their_ids_leave_gaps() {
    let all: Vec<Column> = (0..200).map(|_| Column::named("c", Type::Unknown)).collect();
    let choices: [fn(usize) -> bool; 5] =
        [|_| false, |at| at == 70, |at| (5..90).contains(&at), |at| at % 3 == 1, |at| !(3..130).contains(&at)];
    for is_chosen in choices {
        let set: ColumnSet = (0..all.len()).rev().filter(|&at| is_chosen(at)).map(|at| all[at].clone()).collect();
        let mut marks = ColumnMarks::default();
        assert!(set.iter().all(|column| marks.insert(column) && !marks.insert(column)));
        for (at, column) in all.iter().enumerate() {
            let answers = [set.contains(column), set.overlaps(&ColumnSet::of(column)), marks.contains(column)];
            assert_eq!(answers, [is_chosen(at); 3], "column {at}");
        }
    }
}
