//! The page of a file in `pipes` whose name can't be a pipe's, such as `my-pipe.yaml`.

use crate::{
    model::PipeName,
    web::console::{
        context::RequestContext,
        layout::{Page, Section},
        markup::{error_notice, heading},
    },
};
use maud::html;

/// `None` if the path names no such file.
pub fn page(context: &RequestContext) -> Option<Page> {
    let name: String = context.path_param("pipe").ok()?;
    let is_misnamed = name.parse::<PipeName>().is_err()
        && context.site.pipe_names().contains(&name)
        && context.access.owns_pipe(&name);
    let mistake = is_misnamed.then(|| context.site.pipe_file(&name).err())??;
    let main = html! {
        .narrow {
            (heading(&[("/", "Pipes")], &name, "It can't run or be edited until its file is renamed.", html! {}))
            (error_notice(&mistake.into()))
        }
    };
    Some(Page::new(&name, Section::Pipes, main))
}
