//! A page as one HTML file, without scripts or anything to fetch.
//!
//! To reach a stop, a line is laid over an invisible copy of the widest text before that stop. Which
//! is widest depends on the reader's font, so the few that may be are all used.

use super::{Extent, Gap, Item, Line, Page, Paragraph, Place, Row, Run, Script, StopId, Style};
use html_escape::encode_text;
use itertools::Itertools;

const MAX_CONTENDERS: usize = 3;
/// The width of a column of the source, in ems.
const COLUMN: f32 = 0.45;

pub fn document(page: &Page, shades: bool) -> String {
    let mut writer = Writer { page, widest: vec![None; page.stops.len()] };
    let rows = page.rows.iter().map(|row| match row {
        Row::Blank => r#"<div class="blank"></div>"#.into(),
        Row::Header(name) => {
            format!("<h1><span><small>MODULE</small> <i>{}</i></span></h1>", encode_text(name))
        }
        Row::Separator => "<hr>".into(),
        Row::Footer => r#"<hr class="end">"#.into(),
        Row::Line(line) => writer.line(line),
    });
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>{}</title>\n<style>\n{}</style>\n</head>\n<body>\n<main{}>\n{}\n</main>\n</body>\n</html>\n",
        encode_text(page.title()),
        include_str!("style.css"),
        if shades { r#" class="shaded""# } else { "" },
        rows.format("\n"),
    )
}

struct Writer<'a> {
    page: &'a Page,
    /// For each stop, the texts that may be the widest before it, each with its likely width.
    widest: Vec<Option<Vec<(f32, String)>>>,
}

impl Writer<'_> {
    fn line(&mut self, line: &Line) -> String {
        let mut html = match line.indent.stop {
            Some(stop) => self.reach(stop, ""),
            None => String::new(),
        } + &columns(line.indent.columns);
        for (extent, stop) in line.cells() {
            let text = items(extent.items);
            match stop {
                Some(stop) if self.page.stops[stop].len() > 1 => {
                    html = self.reach(stop, &(html + &text))
                }
                Some(_) => html += &text,
                None if text.is_empty() => html = format!("<span>{html}</span>"),
                None => html = format!(r#"<span>{html}</span><span class="rest">{text}</span>"#),
            }
        }
        if !line.comment.is_empty() {
            let class = if line.items.len() > 1 { "comment beside" } else { "comment" };
            let paragraphs = line.comment.iter().map(paragraph).format("\n");
            html += &format!(r#"<div class="{class}">{paragraphs}</div>"#);
        }
        format!(r#"<div class="line">{}</div>"#, html.replace("<span></span>", ""))
    }

    /// `html`, made as wide as a stop is far.
    fn reach(&mut self, stop: StopId, html: &str) -> String {
        let ghosts = self.widest(stop).iter().filter(|(_, ghost)| !ghost.is_empty());
        let ghosts =
            ghosts.map(|(_, ghost)| format!(r#"<span class="ghost">{ghost}</span>"#)).join("");
        match ghosts.is_empty() {
            true => html.into(),
            false => format!(r#"<span class="cell">{ghosts}<span>{html}</span></span>"#),
        }
    }

    fn widest(&mut self, stop: StopId) -> &[(f32, String)] {
        if self.widest[stop].is_none() {
            let all = self.page.extents(stop).map(|extent| self.flattened(extent));
            let all = all.sorted_by(|a, b| b.0.total_cmp(&a.0)).dedup().collect_vec();
            let least = 0.85 * all[0].0;
            let contenders = all.into_iter().take(MAX_CONTENDERS).filter(|one| one.0 >= least);
            self.widest[stop] = Some(contenders.collect());
        }
        self.widest[stop].as_deref().unwrap_or_default()
    }

    /// All the text from the margin to the end of an extent.
    fn flattened(&mut self, Extent { start, items: own }: Extent) -> (f32, String) {
        let Place { stop, columns: indent } = start;
        let (before, html) = stop.map(|stop| self.widest(stop)[0].clone()).unwrap_or_default();
        let width = before + COLUMN * indent as f32 + own.iter().map(likely_width).sum::<f32>();
        (width, html + &columns(indent) + &items(own))
    }
}

/// In ems.
fn likely_width(Item { run, gap, .. }: &Item) -> f32 {
    let width = |c: char| match c {
        'i' | 'j' | 'l' | 't' | 'f' | 'I' | '′' | '⟨' | '⟩' => 0.3,
        _ if "()[].,:;! ".contains(c) => 0.3,
        'm' | 'w' | 'A'..='Z' => 0.75,
        _ if c.is_alphanumeric() => 0.5,
        _ => 0.75,
    };
    let scale = if run.script == Script::Normal && run.style != Style::Keyword { 1.0 } else { 0.8 };
    scale * run.text.chars().map(width).sum::<f32>() + 0.18 * f32::from(*gap as u8)
}

fn columns(count: usize) -> String {
    match count {
        0 => String::new(),
        _ => format!(r#"<span style="padding-left:{:.2}em"></span>"#, COLUMN * count as f32),
    }
}

fn items(items: &[Item]) -> String {
    let gap = |item: &Item| match item.gap {
        Gap::None => "",
        Gap::Thin => "\u{202f}",
        Gap::Space => " ",
        Gap::Wide => "  ",
    };
    items.iter().map(|item| run(&item.run) + gap(item)).collect()
}

fn paragraph(Paragraph { is_apart, indent, marker, runs }: &Paragraph) -> String {
    let mut text: String = runs.iter().map(run).collect();
    let mut classes = Vec::from_iter(is_apart.then_some("apart"));
    if let Some(marker) = marker {
        classes.push("item");
        text = format!("<span>{} </span><span>{text}</span>", encode_text(marker));
    }
    let class = (!classes.is_empty()).then(|| format!(r#" class="{}""#, classes.join(" ")));
    let style =
        (*indent > 0).then(|| format!(r#" style="margin-left:{}em""#, *indent as f32 / 2.0));
    format!("<p{}{}>{text}</p>", class.unwrap_or_default(), style.unwrap_or_default())
}

fn run(Run { text, style, script }: &Run) -> String {
    if text.is_empty() {
        return String::new();
    }
    let text = encode_text(text);
    let styled = match style {
        Style::Plain => text.into(),
        Style::Name => format!("<i>{text}</i>"),
        Style::Keyword => format!("<small>{text}</small>"),
        Style::Bold => format!("<b>{text}</b>"),
        Style::String => format!(r#"<span class="string">{text}</span>"#),
        Style::Symbol if text.is_ascii() => text.into(),
        Style::Symbol => format!(r#"<span class="symbol">{text}</span>"#),
        Style::Verbatim => format!("<code>{text}</code>"),
        Style::Remark => format!(r#"<span class="remark">({text})</span>"#),
    };
    match script {
        Script::Normal => styled,
        Script::Sub => format!("<sub>{styled}</sub>"),
        Script::Super => format!("<sup>{styled}</sup>"),
    }
}
