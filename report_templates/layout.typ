// Pages, headings and numbering. Each rule serves the PDF ("paged") and the HTML.

#let settings = json("settings.json")
#let words = settings.words
#let size = settings.font_size * 1pt
// Word's single spacing is 1.15 times the size of Times; this makes the two formats' pages agree.
#let leading(spacing) = (1.15 * spacing - 1) * 1em
#let gap = leading(settings.line_spacing)

#let either(paged, web) = context if target() == "paged" { paged } else { web() }

// BibTeX's "and others" arrives as one more author.
#let in-indonesian(body) = {
  show regex(",? (&|" + words.and + ") others\.?"): " " + words.et_al
  body
}

#let paged-rules(body) = {
  set page(
    paper: "a4",
    margin: (
      top: settings.margin_top * 1cm,
      left: settings.margin_left * 1cm,
      bottom: settings.margin_bottom * 1cm,
      right: settings.margin_right * 1cm,
    ),
    numbering: "i",
  )
  set text(font: settings.fonts, size: size, top-edge: 0.8em, bottom-edge: -0.2em, hyphenate: false)
  set par(
    justify: true,
    leading: gap,
    spacing: gap,
    first-line-indent: (amount: settings.indent * 1cm, all: true),
  )
  set enum(body-indent: 0.7em, spacing: gap, numbering: "1.a.")
  show enum: set par(first-line-indent: 0pt)
  show heading: set text(size: size, weight: "bold")
  show heading: set par(justify: false)
  show heading: set block(above: gap + 1em, below: gap, sticky: true)
  show heading.where(level: 1): it => if settings.lettered { it } else {
    pagebreak(weak: true)
    set par(first-line-indent: 0pt)
    block(width: 100%, below: gap + 1em, align(center, {
      if it.numbering != none { counter(heading).display(it.numbering) + linebreak() }
      it.body
    }))
  }
  show math.equation: set text(font: "TeX Gyre Termes Math")
  show math.equation.where(block: true): set block(spacing: gap + 0.3em)
  show figure: set block(spacing: gap + 0.6em)
  show figure: set par(justify: false, first-line-indent: 0pt, leading: leading(1))
  show figure.caption: it => block(width: 100%, sticky: it.kind == table, spacing: 0pt, {
    set text(size: size - 1pt)
    align(if settings.caption_align == "left" { left } else { center }, it)
  })
  show outline: set par(first-line-indent: 0pt, justify: false, leading: leading(1))
  show outline.entry: set block(above: leading(1.3))
  show bibliography: set par(first-line-indent: 0pt, leading: leading(1), spacing: 1em, justify: false)
  body
}

#let web-rules(body) = {
  // The export drops a list's own numbering, such as "a)".
  set enum(numbering: "1.a.")
  show enum: it => if it.numbering == "1.a." { it } else {
    html.elem("ol", attrs: (start: str(it.start), data-numbering: it.numbering), {
      for (number, item) in it.children.enumerate(start: it.start) {
        html.li(style: "list-style-type: '" + numbering(it.numbering, number) + " '", item.body)
      }
    })
  }
  // The export drops these, and an equation's number.
  show math.overline: it => math.accent(it.body, "\u{305}")
  show math.underline: it => math.accent(it.body, "\u{332}")
  show math.equation.where(block: true): it => html.div(class: "equation", {
    it
    html.span(class: "number", counter(math.equation).display(it.numbering))
  })
  body
}

#let report(body) = {
  set document(title: settings.title, author: settings.authors, date: none)
  set text(lang: "id", region: "ID")
  set heading(supplement: words.section)
  set figure(gap: 0.7em)
  set figure.caption(separator: [ ])
  set math.equation(supplement: words.equation, numbering: "(1)")
  show figure.where(kind: table): set figure.caption(position: top)
  show cite: in-indonesian
  context if target() == "paged" { paged-rules(body) } else { web-rules(body) }
}

#let contents() = {
  let lists = (
    (words.contents, heading.where(outlined: true).and(selector.or(..(1, 2, 3).map(level => heading.where(level: level))))),
    (words.tables, figure.where(kind: table)),
    (words.figures, figure.where(kind: image)),
  )
  for (title, target) in lists {
    either(
      {
        heading(title)
        show outline.entry: it => {
          let is-chapter = it.element.func() == heading and it.level == 1
          set text(weight: "bold") if is-chapter
          if not is-chapter { return it }
          block(above: leading(1.6), link(it.element.location(), {
            if it.prefix() != none { it.prefix() + [ ] }
            it.inner()
          }))
        }
        outline(title: none, target: target, indent: level => level * 1.2em)
      },
      () => html.div(..if title == words.contents { (class: "list contents", id: "contents") } else { (class: "list") }, {
        heading(title)
        outline(title: none, target: target)
        if title == words.contents { html.a(class: "to-contents", href: "#contents", title) }
      }),
    )
  }
  // For the contents fields of the Word file.
  context [#metadata(lists.map(list => query(list.at(1)).map(entry => {
    let place = entry.location()
    if target() == "paged" { numbering(place.page-numbering(), ..counter(page).at(place)) }
  })).flatten()) <page-numbers>]
}

#let main-matter(body) = either(
  {
    let opens-chapter() = settings.lettered or query(heading.where(level: 1)).any(it => it.location().page() == here().page())
    set page(
      numbering: "1",
      header: context if not opens-chapter() { align(right, counter(page).display()) },
      footer: context if opens-chapter() { align(center, counter(page).display()) },
    )
    counter(page).update(1)
    body
  },
  () => html.main(body),
)

// A heading with its lead-in, and the end of a chapter, take at least this many lines to a page.
#let fewest-lines = 4

#let count-letters(it) = {
  if it.has("text") { return it.text.len() }
  if it.has("children") { return it.children.map(count-letters).sum(default: 0) }
  // What is left is about as long as a citation.
  if it.has("body") { count-letters(it.body) } else { 12 }
}

// A low estimate: measuring would lay the report out once more.
#let count-lines(it) = calc.ceil(count-letters(it) * 0.4 * size / (settings.text_width * 1cm))

#let is-paragraph(it) = it.at("children", default: (it,)).any(part => part.func() in (text, emph, strong))

#let begins-chapter(it) = if it.func() == heading {
  it.at("level", default: 1) == 1
} else if it.has("child") {
  begins-chapter(it.child)
} else {
  it.at("children", default: ()).any(part => part.func() == heading and begins-chapter(part))
}

#let with-next(it) = if it.func() == heading { it } else { block(sticky: true, width: 100%, it + parbreak()) }

#let keep-lead-ins(blocks) = {
  let lead-in = none
  for (at, it) in blocks.enumerate() {
    if it.func() == heading {
      lead-in = ()
    } else if lead-in != none and is-paragraph(it) {
      lead-in.push(at)
    } else if lead-in != none {
      if lead-in.map(at => count-lines(blocks.at(at))).sum(default: 0) <= fewest-lines {
        for at in lead-in { blocks.at(at) = with-next(blocks.at(at)) }
      }
      lead-in = none
    }
  }
  blocks
}

#let split-last-item(whole) = {
  let (children, ..look) = whole.fields()
  let last = whole.start + children.len() - 1
  let earlier = look
  // The 9 stays in line with the 10.
  if last == 10 { earlier.indent = 0.5em }
  (enum(..earlier, ..children.slice(0, -1)), enum(..look, start: last, children.last()))
}

#let keep-ending(blocks) = {
  let (ending, lines) = ((), 0)
  // A table that may break, which has a "child", is long enough to end on its own.
  while lines < fewest-lines and blocks != () and not blocks.last().has("child") {
    let it = blocks.pop()
    if it.func() == enum and it.children.len() > 1 {
      let (earlier, last) = split-last-item(it)
      blocks.push(earlier)
      it = last
    }
    lines += if it.func() == figure { fewest-lines } else { count-lines(it) }
    ending.insert(0, with-next(it))
  }
  blocks + ending
}

#let blocks-of(body) = {
  let blocks = body.at("children", default: (body,)).filter(it => it != [ ]).split(parbreak())
  blocks.filter(parts => parts != ()).map(array.join)
}

// `body` also holds the later chapters, which see to themselves.
#let well-broken(body) = {
  let blocks = blocks-of(body)
  let end = blocks.position(begins-chapter)
  let (own, later) = if end == none { (blocks, ()) } else { (blocks.slice(0, end), blocks.slice(end)) }
  either((keep-ending(keep-lead-ins(own)) + later).join(parbreak()), () => body)
}

#let numbered-under(prefix, body) = {
  let by-chapter = settings.caption_numbers == "chapter"
  counter(math.equation).update(0)
  if by-chapter {
    counter(figure.where(kind: table)).update(0)
    counter(figure.where(kind: image)).update(0)
  }
  set math.equation(numbering: n => "(" + prefix + "." + str(n) + ")")
  set figure(numbering: n => if by-chapter { prefix + "." } + str(n))
  well-broken(body)
}

#let chapter(number, title, body) = {
  set heading(numbering: (..levels) => if levels.pos().len() == 1 {
    words.chapter + " " + numbering("I", ..levels)
  } else {
    numbering("1.1", ..levels)
  })
  heading(title)
  numbered-under(str(number), body)
}

// Sections that run on from page to page, in place of chapters.
#let lettered(body) = {
  set heading(numbering: (..levels) => numbering(if levels.pos().len() == 1 { "A." } else { "A.1" }, ..levels))
  either(keep-lead-ins(blocks-of(body)).join(parbreak()), () => html.div(class: "lettered", body))
}

// APA 7 in the Citation Style Language; {key} is a word from istilah.toml.
// Typst's own APA prints "(2021,)", repeats a book's title and drops a paper's pages.
#let citation-style = ```xml
<style xmlns="http://purl.org/net/xbiblio/csl" class="in-text" version="1.0" page-range-format="expanded"
    initialize-with=". " demote-non-dropping-particle="never">
  <info><title>APA</title><id>laprak-apa</id></info>
  <locale><terms><term name="et-al">{et_al}</term><term name="and">{and}</term></terms></locale>
  <macro name="title">
    <choose>
      <if type="article-journal article-magazine article-newspaper chapter paper-conference" match="any">
        <text variable="title"/>
      </if>
      <else><text variable="title" font-style="italic"/></else>
    </choose>
  </macro>
  <macro name="authors">
    <names variable="author">
      <name name-as-sort-order="all" and="symbol" delimiter-precedes-last="always"/>
      <label form="short" prefix=" (" suffix=")" text-case="capitalize-first"/>
      <substitute><names variable="editor"/><text macro="title"/></substitute>
    </names>
  </macro>
  <macro name="surnames">
    <names variable="author">
      <name form="short" and="text"/>
      <substitute><names variable="editor"/><text variable="title" font-style="italic"/></substitute>
    </names>
  </macro>
  <macro name="year">
    <choose>
      <if variable="issued">
        <date variable="issued"><date-part name="year"/></date><text variable="year-suffix"/>
      </if>
      <else><text value="{no_date}"/><text variable="year-suffix" prefix="-"/></else>
    </choose>
  </macro>
  <macro name="day">
    <choose>
      <if type="article-journal book chapter paper-conference report thesis" match="none">
        <date variable="issued" delimiter=" " prefix=", "><date-part name="day"/><date-part name="month"/></date>
      </if>
    </choose>
  </macro>
  <macro name="edition">
    <choose>
      <if is-numeric="edition"><number variable="edition" prefix="{edition}"/></if>
      <else><text variable="edition"/></else>
    </choose>
  </macro>
  <macro name="source">
    <choose>
      <if type="chapter paper-conference" match="any">
        <group delimiter=" " prefix="{within} ">
          <names variable="editor" suffix=",">
            <name and="symbol"/><label form="short" prefix=" (" suffix=")" text-case="capitalize-first"/>
          </names>
          <text variable="container-title" font-style="italic"/>
          <group delimiter=", " prefix="(" suffix=")">
            <text macro="edition"/><text variable="volume" prefix="{volume} "/><text variable="page" prefix="{pages} "/>
          </group>
        </group>
      </if>
      <else>
        <group delimiter=", ">
          <text variable="container-title" font-style="italic"/>
          <group><text variable="volume" font-style="italic"/><text variable="issue" prefix="(" suffix=")"/></group>
          <text variable="page"/>
        </group>
      </else>
    </choose>
  </macro>
  <macro name="address">
    <choose>
      <if variable="DOI"><text variable="DOI" prefix="https://doi.org/"/></if>
      <else-if variable="URL accessed" match="all">
        <date variable="accessed" delimiter=" " prefix="{accessed} " suffix=", {accessed_from} ">
          <date-part name="day"/><date-part name="month"/><date-part name="year"/>
        </date>
        <text variable="URL"/>
      </else-if>
      <else-if variable="issued"><text variable="URL"/></else-if>
      <else-if variable="URL"><text value="{retrieved} "/><text variable="URL"/></else-if>
    </choose>
  </macro>
  <citation et-al-min="3" et-al-use-first="1" collapse="year" disambiguate-add-year-suffix="true"
      disambiguate-add-names="true" disambiguate-add-givenname="true" givenname-disambiguation-rule="primary-name-with-initials">
    <sort><key macro="authors"/><key variable="issued"/></sort>
    <layout prefix="(" suffix=")" delimiter="; ">
      <group delimiter=", "><text macro="surnames"/><text macro="year"/><text variable="locator"/></group>
    </layout>
  </citation>
  <bibliography hanging-indent="true" et-al-min="21" et-al-use-first="19" et-al-use-last="true">
    <sort><key macro="authors"/><key variable="issued"/><key variable="title"/></sort>
    <layout>
      <group delimiter=". " suffix=".">
        <text macro="authors"/>
        <group prefix="(" suffix=")"><text macro="year"/><text macro="day"/></group>
        <group delimiter=" ">
          <text macro="title"/>
          <choose>
            <if type="thesis"><text variable="genre" prefix="[" suffix="]"/></if>
            <else-if type="book"><text macro="edition" prefix="(" suffix=")"/></else-if>
          </choose>
        </group>
        <choose><if type="book report thesis" match="none"><text macro="source"/></if></choose>
        <choose><if type="article-journal" match="none"><text variable="publisher"/></if></choose>
      </group>
      <text macro="address" prefix=" "/>
    </layout>
  </bibliography>
</style>
```.text

#let references(files) = {
  heading(numbering: none, words.references)
  show: in-indonesian
  show "[Doctoral dissertation]": "[" + words.dissertation + "]"
  show regex("\[Master.s thesis\]"): "[" + words.thesis + "]"
  let in-xml(word) = word.replace(regex("[&<\"]"), mark => "&#" + str(mark.text.to-unicode()) + ";")
  let style = citation-style.replace(regex("\{(\w+)\}"), key => in-xml(words.at(key.captures.first())))
  bibliography(files, title: none, style: bytes(style))
}

#let appendix(title, body) = {
  heading(numbering: none, title)
  set heading(supplement: none, numbering: (..levels) => if levels.pos().len() == 2 {
    words.appendix + " " + str(levels.pos().last()) + "."
  })
  counter(heading).update((9, 0))
  numbered-under("L", body)
}
