//! Uploading a file, looking into it, and submitting it.

use super::*;

#[test]
fn an_upload_is_inspected_previewed_and_submitted_by_its_own_user_alone() {
    let site = two_owners();
    set_users(&site, &[("viewer", ""), ("southern", "role: operator, owner: south campus")]);
    let server = Server::start(&site);
    let (viewer, southern) = (server.signed_in("viewer"), server.signed_in("southern"));
    southern.get("/inspect").is(200).says("<option>south").omits("north");
    let file = book("8", "Salt marsh birds", "=245  10$a<marquee>\n") + &book("9", "Tides", "");
    let page =
        southern.upload("/inspect", "<marquee>.mrk", &file).is(303).header("location").to_owned();
    let shown = southern.get(&page).is(200).says("245 is repeated").says("class=\"bar\"");
    let id = shown.says("In the catalog already</dt><dd>1<").omits("<marquee").hidden("upload");
    southern.get(&format!("/inspect?upload={id}&format=csv")).is(200).says("\nfield,245,,2,3,");
    let preview = southern.get(&format!("/inspect?upload={id}&pipe=south")).is(200);
    preview
        .says("Would be new</dt><dd>2<")
        .says("south.9")
        .says("Submit to south")
        .omits("<marquee");
    southern.get(&format!("/inspect?upload={id}&pipe=north")).is(404);
    southern.post("/inspect/submit", &[("upload", &id), ("pipe", "north")]).is(404);
    viewer.get(&page).is(404);
    assert_eq!(site.line("runs --json").json_lines().len(), 2);

    let fields = [("upload", id.as_str()), ("pipe", "south")];
    southern.run("/inspect/submit", &fields, "Completed").says("Inspect the files");
    site.line("show south.9").exits(0).says("Tides");
    southern.post("/inspect/submit", &fields).is(404);
    southern.get("/runs/3/inspect").is(200).says("245 is repeated");
    southern.get("/sources/south/inspect").is(200).says("Desert railways");

    let page = viewer
        .upload("/inspect", "a.mrk", &file)
        .is(303)
        .header("location")
        .replace("pipe=", "pipe=north");
    viewer.get(&page).is(200).says("Through the pipe north").omits("Submit to");
}

#[test]
fn uploads_are_limited_and_need_the_form_s_token() {
    let site = Site::new();
    site.write("bibpipe.yaml", "max_submission_mb: 1");
    let server = Server::start(&site);
    let mut client = server.visitor();
    let upload = |content: &str| client.upload("/inspect", "a.pdf", content);
    let pages = [(); 6].map(|()| {
        // Files' times tell which is the oldest.
        thread::sleep(Duration::from_millis(15));
        upload("%PDF-1.7").is(303).header("location").to_owned()
    });
    client.get(&pages[0]).is(404).says("no longer kept");
    client.get(&pages[5]).is(422).says("a.pdf: is a PDF");
    upload(&"x".repeat((1 << 20) + 1)).is(413).says("max_submission_mb");
    client.upload("/inspect", "", "").is(422).says("No file was chosen");
    client.token.clear();
    client.upload("/inspect", "a.mrk", &book("1", "Rivers", "")).is(403);
    assert_eq!(fs::read_dir(site.path("var/uploads")).unwrap().count(), 5);
}
