//! Each guarantee is written once, and tested for every family of resources.
//!
//! The table has no empty cell: it is the product of its two lists, and a family or guarantee that
//! is in neither is dead code, which is denied here.

#![deny(dead_code)]

mod addresses;
mod approval;
mod case;
mod deleting;
mod families;
mod family;
mod recovery;
mod rule;
mod secrecy;

/// Makes the test `guarantees::FAMILY::GUARANTEE` of each pair, and the list `FAMILIES`.
macro_rules! table {
    (families: [$($family:ident),+ $(,)?], guarantees: $guarantees:tt $(,)?) => {
        const FAMILIES: &[fn() -> family::Family] = &[$(families::$family),+];
        $(table!(@row $family $guarantees);)+
    };
    (@row $family:ident [$($module:ident::$guarantee:ident),+ $(,)?]) => {
        mod $family {
            $(
                #[test]
                fn $guarantee() {
                    let case = super::case::Case::new(super::families::$family());
                    super::$module::$guarantee(&case);
                }
            )+
        }
    };
}

table! {
    families: [object, patch, release, generated_value, token, file, plugin],
    guarantees: [
        deleting::prevent_destroy_holds_with_and_without_the_block,
        deleting::prevent_destroy_of_the_block_judges_a_smaller_count,
        deleting::another_origin_or_backend_deletes_nothing,
        deleting::a_destroy_provisioner_runs_first,
        deleting::a_target_limits_what_is_deleted,
        approval::a_replacement_learned_during_apply_is_refused,
        approval::prevent_destroy_holds_when_the_name_is_unknown,
        approval::a_saved_plan_is_applied_once_and_only_while_fresh,
        approval::a_watch_asks_before_a_delete,
        addresses::it_moves_with_count_and_is_forgotten_on_request,
        recovery::the_run_after_a_kill_converges,
        recovery::a_lost_record_loses_nothing,
        recovery::nothing_is_deleted_without_the_lock_or_after_a_failure,
        secrecy::a_secret_is_neither_printed_nor_recorded,
    ],
}
