//! What is noise in a listing, and what is a change.

use stepwatch_codediff::Options;

use crate::{changes, listing, summary, try_bytes};

fn differs(base: &str, diff: &str) -> bool {
    let found = summary(&listing("A:B()", 9, base), &listing("A:B()", 9, diff));
    assert_eq!(found.same_code, found.diffs.is_empty(), "{base}");
    !found.same_code
}

/// `{}` in the code takes each of the values.
fn differs_in(code: &str, values: [&str; 2]) -> bool {
    differs(&code.replace("{}", values[0]), &code.replace("{}", values[1]))
}

const NARROW_COOKIE: &str = "mov qword ptr [rbp-0x18], {}|nop|cmp qword ptr [rbp-0x18], {}|je SHORT G_M000_IG02|\
                             call CORINFO_HELP_FAIL_FAST|G_M000_IG02:|ret";
const WIDE_COOKIE: &str = "mov rax, {}|mov qword ptr [rbp-0x08], rax|nop|mov rcx, {}|cmp qword ptr [rbp-0x08], rcx|\
                           je SHORT G_M000_IG02|call [CORINFO_HELP_FAIL_FAST]|G_M000_IG02:|ret";
const ARM_COOKIE: &str = "movz x1, #{}|movk x1, #9 LSL #16|str x1, [fp, #0x18]|nop|movz xip0, #{}|movk xip0, #9 LSL #16|\
                          ldr xip1, [fp, #0x18]|cmp xip0, xip1|beq G_M000_IG02|bl CORINFO_HELP_FAIL_FAST|G_M000_IG02:|ret";

#[test]
fn what_moves_from_process_to_process_is_set_aside() {
    for (code, values) in [
        ("mov rdi, {}", ["0x7F241B802330", "0x7F9900000018"]),
        ("mov rdi, {}      ; System.String", ["0x1D2C4000020", "0x7F9900000018"]),
        ("mov rdi, {}", ["0xD1FFAB1E", "0xd1ffab1e"]),
        ("mov rax, qword ptr [(reloc {})]", ["0x7f301500f8e0", "0x420018"]),
        ("adrp x0, [HIGH RELOC #{}]", ["0x4200", "0x8800"]),
        (NARROW_COOKIE, ["0xA2792", "0x9C4D1"]),
        (WIDE_COOKIE, ["0x1122334455667788", "0x9ABCDEF01"]),
        (ARM_COOKIE, ["0x1234", "548"]),
        (
            "movz x2, #0xFF48 // code for A:C()|movk x2, {}",
            ["#0x6950 LSL #16|movk x2, #0x7FF8 LSL #32", "#548 LSL #32"],
        ),
        ("G_M000_IG02:  ;; offset={}|ret", ["0x0016", "0x0020"]),
        ("nop|{}ret", ["align [3 bytes for IG04]|", ""]),
        ("je {}G_M000_IG01", ["SHORT ", ""]),
        ("jmp G_M{}|G_M{}:|ret", ["1277_IG07", "88_IG09"]),
        ("RWD00 dd {} ; case G_M000_IG01", ["00000010h", "0000001Bh"]),
        ("{} call [A:C()]", ["FF15F23A0400", "FF1502000A00"]),
    ] {
        assert!(!differs_in(code, values), "{code}");
    }
}

#[test]
fn each_of_very_many_checks_of_a_cookie_is_set_aside() {
    assert!(!differs_in(&[NARROW_COOKIE; 3000].join("|"), ["0xA2792", "0x9C4D1"]));
}

#[test]
fn a_constant_an_offset_a_callee_and_a_target_are_changes() {
    let beside_cookie = format!("cmp qword ptr [rdi], 0xA2792|{NARROW_COOKIE}");
    for (code, values) in [
        ("mov rax, qword ptr [rdi+{}]", ["0x08", "0x10"]),
        ("call [A:{}()]", ["First", "Second"]),
        ("mov rax, {}", ["0x1122334455667788", "0x1122334455667799"]),
        ("mov rax, {}", ["0xFFFFFFFFFF", "0xFFFFFFFFFE"]),
        ("mov rax, {}", ["0x1000000000000", "0x1000000000001"]),
        ("cmp qword ptr [rbp-0x18], {}|je G_M000_IG01|call [A:Fail()]", ["0xA2792", "0xA2793"]),
        (&beside_cookie.replacen("0xA2792", "0xA279{}", 1).replace(", {}", ", 0xA2792"), ["2", "3"]),
        ("mov rdi, 0x7F241B802330 ; {}", ["'yes;;a'", "'yes;;b'"]),
        ("mov rdi, 0x7F241B802330 ; {}", ["'a b'", "'a  b'"]),
        ("RWD00 dq {}", ["00007F241B802330h", "00007F241B802338h"]),
        ("movz w0, #1|movk w0, #{} LSL #16", ["2", "3"]),
        ("movz x0, #1|movk x0, #{} LSL #32|movk x0, #1 LSL #48", ["0x7FF8", "0x7FF9"]),
        ("movz x2, #8 // code for A:{}()|movk x2, #0x7FF8 LSL #32", ["First", "Second"]),
        ("je G_M000_IG0{}|G_M000_IG02:|nop|G_M000_IG03:|ret", ["2", "3"]),
        ("RWD00 dd 00000010h ; case G_M000_IG0{}|G_M000_IG02:|ret", ["1", "2"]),
    ] {
        assert!(differs_in(code, values), "{code}");
    }
}

#[test]
fn an_added_block_shows_as_its_own_lines_and_renumbers_nothing() {
    let base = "test eax, eax|je G_M000_IG03|G_M000_IG02:|dec eax|jne G_M000_IG02|G_M000_IG03:|pop rbp|ret";
    let diff = "test eax, eax|je G_M000_IG04|js G_M000_IG05|G_M000_IG03:|dec eax|jne G_M000_IG03|\
                G_M000_IG04:|xor ecx, ecx|pop rbp|ret|G_M000_IG05:|int3";
    let found = summary(&listing("A:B()", 9, base), &listing("A:B()", 14, diff));
    assert_eq!(changes(&found), ["+js L3", "+xor ecx, ecx", "+L3:", "+int3"]);
    assert_eq!(found.diffs[0].lines[0], "@@ -1,8 +1,12 @@");
}

#[test]
fn benchmarkdotnet_is_read_in_markdown_with_its_bare_hex() {
    let page = |number: u8, address: &str, callee: &str, frame: &str| {
        format!(
            "## .NET 9.0, X64\r\n```assembly\r\n; Lexer.Bench.Run(Int32)\r\n       sub       rsp,{frame}\r\n\
             M0{number}_L00:\r\n       call      qword ptr [{address}]; {callee}\r\n       jne       short M0{number}_L00\r\n\
             \x20      bl        #0x{address}0\r\n; Total bytes of code 30\r\n```\r\n"
        )
    };
    let base = page(0, "7FFAB806D660", "Lexer.Next()", "40");
    let same = summary(&base, &page(1, "7FFC3BE91660", "Lexer.Next()", "40"));
    assert_eq!((same.same_code, same.first.base, same.methods_compared), (true, 30.0, 1));
    let changed = summary(&base, &page(0, "7FFAB806D660", "Lexer.Peek()", "48"));
    assert_eq!((&*changed.diffs[0].method, changes(&changed).len()), ("Lexer.Bench.Run(Int32)", 4));
}

#[test]
fn listings_of_one_name_may_come_in_any_order() {
    let [one, other] = ["inc eax", "dec eax"].map(|code| listing("A:B()", 2, code));
    assert!(summary(&(one.clone() + &other), &(other.clone() + &one)).same_code);
    assert_eq!(
        changes(&summary(&(one.clone() + &other), &(other.clone() + &other))),
        ["-inc eax", "+dec eax"]
    );
}

#[test]
fn the_raw_text_shows_what_was_set_aside() {
    let [base, diff] =
        ["0x7F241B802330", "0x7F241B802338"].map(|it| listing("A:B()", 9, &format!("mov rax, {it}")));
    let found =
        try_bytes([base.as_bytes(), diff.as_bytes()], &Options { is_raw: true, ..Options::default() })
            .unwrap();
    assert_eq!(changes(&found), ["-mov rax, 0x7F241B802330", "+mov rax, 0x7F241B802338"]);
    assert_eq!((found.same_code, found.files_with_text_diffs, found.text_only_files[0].lines), (true, 1, 2));
}

#[test]
fn an_address_is_found_wherever_it_falls_and_a_listing_may_outgrow_the_buffer() {
    let file = |address: &str, last: &str| {
        let code: Vec<_> = (0..9000).map(|at| format!("mov{} rax, {address}", " ".repeat(at % 41))).collect();
        listing("A:Small()", 1, "ret") + &listing("A:Large()", 9, &format!("{}|{last}", code.join("|")))
    };
    let base = file("0x7F241B802330", "ret");
    assert_eq!(summary(&base, &file("0x7F241B802338", "ret")).text_only_files[0].lines, 18_000);
    assert_eq!(changes(&summary(&base, &file("0x7F241B802338", "int3"))), ["-ret", "+int3"]);
}
