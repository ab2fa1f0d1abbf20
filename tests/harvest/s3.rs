//! The faults of S3 that a real store can't be made to show.

use std::sync::atomic::{AtomicBool, Ordering};

use super::{
    Pipe, many,
    servers::web::{Answer, Asked, Web},
};

/// One key a page.
fn listing(asked: &Asked) -> Answer {
    let prefix = asked.argument("prefix");
    let is_second = prefix == "out/b.mrc" || !asked.argument("continuation-token").is_empty();
    let more = match prefix == "out/" && !is_second {
        true => "<IsTruncated>true</IsTruncated><NextContinuationToken>a+b</NextContinuationToken>",
        false => "<IsTruncated>false</IsTruncated>",
    };
    let (name, size) = (if is_second { 'b' } else { 'a' }, many("a", 20).len());
    Answer::ok(format!(
        "<ListBucketResult xmlns='http://s3.amazonaws.com/doc/2006-03-01/'>{more}<Contents>\
         <Key>out/{name}.mrc</Key><LastModified>2020-01-31T10:00:00.000Z</LastModified>\
         <Size>{size}</Size></Contents></ListBucketResult>"
    ))
}

fn pipe(web: &Web, more: &str) -> Pipe {
    let login = "username: AKIA1\npassword: ${SECRET}\nretry_wait: 0.01";
    Pipe::new(&format!(
        "method: s3\nserver: {}\ndirectory: s3://bucket/out/\n{login}\n{more}",
        web.url
    ))
}

#[test]
fn a_cut_listing_is_asked_for_again_and_a_cut_object_goes_on() {
    let is_first = AtomicBool::new(true);
    let web = Web::start(move |asked| {
        let start = asked.header("range").trim_start_matches("bytes=").trim_end_matches('-');
        match (asked.path(), start.parse::<usize>()) {
            ("/bucket/", _) if is_first.swap(false, Ordering::SeqCst) => {
                Answer::ok(&listing(asked).body[..150])
            }
            ("/bucket/", _) => listing(asked),
            // This one is sent whole, whatever the range.
            ("/bucket/out/a.mrc", Ok(_)) => Answer::ok(many("a", 20)),
            ("/bucket/out/a.mrc", _) => Answer::ok(many("a", 20)).cut_in_half(),
            (_, Ok(start)) => Answer::new(206, &many("b", 20)[start..]),
            _ => Answer::ok(many("b", 20)).cut_in_half(),
        }
    });
    let pipe = pipe(&web, "");
    pipe.reads(40);
    pipe.reads(0);
    assert_eq!(web.log.count("GET /bucket/out/"), 4);
}

#[test]
fn a_copy_that_fails_under_200_deletes_nothing() {
    let web = Web::start(|asked| match (asked.method.as_str(), asked.path()) {
        ("PUT", _) => Answer::ok("<Error><Code>InternalError</Code></Error>"),
        (_, "/bucket/") => listing(asked),
        (_, path) => Answer::ok(many(&path[12..13], 20)),
    });
    let pipe = pipe(&web, "move_to: bucket/done");
    pipe.call(&["run", "p"]).exits(1).says("InternalError").says("the records are stored");
    assert_eq!((pipe.catalog().len(), web.log.count("DELETE")), (40, 0));
}

#[test]
fn another_region_is_named() {
    let moved = Answer::new(301, "<Error><Code>PermanentRedirect</Code></Error>");
    let web = Web::start(move |_| moved.clone().header("x-amz-bucket-region", "eu-west-2"));
    pipe(&web, "").fails("set `region: eu-west-2`");
}

#[test]
fn the_region_and_key_come_from_amazons_variables_and_profiles() {
    let web = Web::start(|_| Answer::new(403, ""));
    let pipe = Pipe::new(&format!("method: s3\nserver: {}\nbucket: exports", web.url));
    let keys = "[north]\naws_access_key_id = NORTH\naws_secret_access_key = s";
    pipe.write("home/.aws/credentials", keys);
    pipe.write("home/.aws/config", "[profile north]\nregion = eu-west-2");
    let run = |more: &[(&str, &str)]| {
        let mut run = pipe.prepare(&["run", "p"]);
        run.env("AWS_PROFILE", "north").envs(more.iter().copied()).output().unwrap();
    };
    run(&[]);
    assert_eq!([web.log.count("=NORTH%2F"), web.log.count("%2Feu-west-2%2F")], [1, 1]);
    run(&[("AWS_REGION", "ca-central-1")]);
    assert_eq!(web.log.count("%2Fca-central-1%2F"), 1);
}
