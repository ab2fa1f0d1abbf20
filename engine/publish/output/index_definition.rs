//! The settings and mappings of a new OpenSearch index. They need no plug-in.

use serde_json::{Map, Value, json};

use crate::publish::search::character_variants;

const STEMMED_PNX: &str = r"pnx\.search\.(title|alttitle|addtitle|subject|genre)";
const STEMMED_MAPPED: &str = "(title|subject|topic).*";

/// Text is searched as words, facets and sort keys are keywords, and the rest is only stored.
pub fn default_definition(is_mapped: bool) -> Value {
    // A term may have 32,766 bytes, and a character up to four.
    let whole = json!({"type": "keyword", "ignore_above": 8191});
    let templates = if is_mapped {
        let text =
            |analyzer| json!({"type": "text", "analyzer": analyzer, "fields": {"keyword": whole}});
        json!([
            {"stemmed": {"match_mapping_type": "string", "match_pattern": "regex", "match": STEMMED_MAPPED, "mapping": text("stemmed")}},
            {"all": {"match_mapping_type": "string", "mapping": text("default")}},
        ])
    } else {
        json!([
            {"stemmed": {"match_pattern": "regex", "path_match": STEMMED_PNX, "mapping": {"type": "text", "analyzer": "stemmed"}}},
            {"search": {"path_match": "pnx.search.*", "mapping": {"type": "text"}}},
            {"rest": {"match_mapping_type": "string", "mapping": whole}},
        ])
    };
    let kept = json!({"type": "object", "enabled": false});
    let sections =
        ["display", "links", "dedup", "frbr"].map(|section| (section.into(), kept.clone()));
    let sections = Map::from_iter(sections);
    json!({
        "settings": {"analysis": analysis()},
        "mappings": {
            "date_detection": false,
            "dynamic_templates": templates,
            "properties": if is_mapped { json!({}) } else { json!({"pnx": {"properties": sections}}) },
        },
    })
}

/// The spellings of the built-in search, as far as the engine's own filters give them.
fn analysis() -> Value {
    let variants = character_variants().map(|(variant, standard)| format!("{variant}=>{standard}"));
    let replace = |from: &str, to: &str| json!({"type": "pattern_replace", "pattern": from, "replacement": to});
    let forms = |chains: &[&str]| json!({"type": "multiplexer", "filters": chains, "preserve_original": false});
    let (plain, spelled_out) = ("asciifolding", "ae, oe, ue, aa, asciifolding");
    let analyzer = |forms| {
        json!({
            "char_filter": ["variants", "ampersand", "hyphen"],
            "tokenizer": "standard",
            "filter": ["solid", "lowercase", "cjk_width", "arabic_normalization", forms],
        })
    };
    json!({
        "char_filter": {
            "variants": {"type": "mapping", "mappings": Vec::from_iter(variants)},
            "ampersand": replace("&", " and "),
            // The tokenizer splits at a hyphen but not at an underscore, which `solid` then sees.
            "hyphen": replace(r"(?<=[\p{L}\p{N}])[-\u2010\u2011](?=[\p{L}\p{N}])", "_"),
        },
        "filter": {
            "solid": {
                "type": "word_delimiter_graph",
                "catenate_all": true,
                "split_on_case_change": false,
                "split_on_numerics": false,
                "stem_english_possessive": false,
                "adjust_offsets": false,
            },
            "ae": replace("ä", "ae"),
            "oe": replace("[öø]", "oe"),
            "ue": replace("ü", "ue"),
            "aa": replace("å", "aa"),
            // Marked, so that the form as typed matches twice and ranks first.
            "stem_mark": replace("$", "~"),
            "forms": forms(&[plain, spelled_out]),
            "forms_and_stem": forms(&[plain, spelled_out, "asciifolding, porter_stem, stem_mark"]),
        },
        "analyzer": {"default": analyzer("forms"), "stemmed": analyzer("forms_and_stem")},
    })
}
