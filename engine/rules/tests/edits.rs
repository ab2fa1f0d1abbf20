use super::*;

#[track_caller]
fn edits(edits: &str, before: &str, after: &str) {
    let set = load(&[("set.yaml", &format!("edits: [{edits}]"))]).unwrap();
    let mut record = marc(before);
    let changed = set.edit(&mut record, &PipeInfo::default(), &mut Warnings::default());
    assert_eq!((record, changed), (marc(after), before != after), "{edits}");
}

#[test]
fn values_are_copied() {
    edits(
        "{copy: 028$a, to: 001}, {prefix: 001, with: nx}",
        "001 old|028 02$a77",
        "001 nx77|028 02$a77",
    );
    edits("{copy: 028$a, to: 001}", "028 02$a77", "001 77|028 02$a77");
    edits("{copy: 028$a, to: 001}", "001 old", "001 old");
    edits(
        "{copy: 028$a, to: 035$a, where: {ind1: 0}, indicators: '9#'}",
        "028 02$a7|028 12$a8",
        "028 02$a7|028 12$a8|035 9 $a7",
    );
    edits("{copy: 090, to: 050}", "090  4$aQA$b.R4", "050  4$aQA$b.R4|090  4$aQA$b.R4");
    edits("{move: 69X, to: 650, indicators: '#4'}", "690   $aA|700 1 $aN", "650  4$aA|700 1 $aN");
}

#[test]
fn the_control_number_moves_to_035() {
    edits("move_001_to_035", "001 12 |003 DLC|245 00$aT", "035   $a(DLC)12|245 00$aT");
    edits("move_001_to_035", "001 12|035   $a12", "035   $a12");
    edits("move_001_to_035", "245 00$aT", "245 00$aT");
}

#[test]
fn values_are_set_and_fields_added() {
    edits(
        "{set: 856$z, value: Online, where: {ind2: 0}}",
        "856 40$ua|856 40$zold$ub|856 42$uc",
        "856 40$ua$zOnline|856 40$zOnline$ub|856 42$uc",
    );
    edits(
        "{set: 040$d, value: NX}, {set: 008/04, value: o}, {set: 245^1, value: '#'}",
        "008 ab|245 10$aT",
        "008 ab  o|040   $dNX|245  0$aT",
    );
    edits("{set: 856$y, from: $3}", "856 40$3v.1|856 40$ua", "856 40$3v.1$yv.1|856 40$ua");
    edits(
        "{add: 949, subfields: {a: gift, b: {from: 001}}, when: 001}",
        "001 7",
        "001 7|949   $agift$b7",
    );
    edits("{add: 590$a, value: Gift}", "590   $aGift", "590   $aGift");
}

#[test]
fn the_leader_is_set_by_position() {
    let set = load(&[(
        "set.yaml",
        "edits: [{set: LDR/06-07, value: es}]\nfields: {display.a: LDR/05-09}",
    )])
    .unwrap();
    let mut record = marc("");
    assert!(set.edit(&mut record, &PipeInfo::default(), &mut Warnings::default()));
    assert_eq!(normalize(&set, &record).0.unwrap().first("display.a"), Some("nes a"));
}

#[test]
fn fields_and_subfields_are_removed() {
    edits(
        "{remove: 9XX}, {remove: 650, where: {$2: fast}}",
        "650  7$aA$2fast|650  0$aB|900   $aC|999   $aD",
        "650  0$aB",
    );
    edits("{remove: 856$z}", "856 40$ua$zb|856 40$zc", "856 40$ua");
}

#[test]
fn values_are_rewritten_but_never_lost() {
    edits(
        "{replace: 856$u, pattern: '^http:', with: 'https:'}",
        "856 40$uhttp://a$zhttp:",
        "856 40$uhttps://a$zhttp:",
    );
    edits("{replace: 500$a, text: draft, with: ''}", "500   $adraft$5NX", "500   $5NX");
    edits(
        "{change: 020$a, then: [isbn13]}",
        "020   $a0306406152|020   $a123",
        "020   $a9780306406157|020   $a123",
    );
}
