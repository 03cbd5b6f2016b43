package manuscript

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"slices"
	"strings"
	"testing"

	"sandpaper/render/doc"
)

func pngOf(width, height int) string {
	var out bytes.Buffer
	_ = png.Encode(&out, image.NewGray(image.Rect(0, 0, width, height))) // a buffer cannot fail
	return out.String()
}

const library = `@string{usenix = {USENIX Security}}
@inproceedings{Dvorak:2020,
  author = {Dvo{\v{r}}{\'a}k, Jan and Nguy{\~{\^e}}n, An},
  title = {{KVM} --- a \emph{Study}}, booktitle = usenix, pages = {1--12}, year = 2020, doi = {10.1/a\_b#},
}
@online{pre_print, title = {Early}, date = {2021-03-04}, eprint = {2103.1}, eprinttype = {arXiv}}
@article{odd, year = 2000,
  title = {\weird{Title}}}
@misc{untitled, year = 2000}
`

var material = []struct{ source, want string }{
	{"A[^x] b![^y][^x]\n\n[^y]: Two *it*\n  is.\n\n    More.\n\n[^x]: One.", "A{^footnote-1|1} b!{^footnote-2|2}{^|,}{^footnote-1|1} // 1: One. // 2: Two {i|it} is. ¶ More."},
	{"{{if has \"z\"}}A[^x]{{end}}\n\n[^x]: Left out.", ""},
	{`[a](https://example.org/日/100%/%41\x#b#c) [b](http://[2001:db8::1]/)`, "{https://example.org/%E6%97%A5/100%25/%41%5Cx#b%23c|a} {http://[2001:db8::1]/|b}"},
	{"> Said \"so\",\n> twice.\n>\n> - a", "quote(Said “so”, twice. ¶ •(a))"},
	{"One\\\ntwo  \nthree {{if has \"z\"}}x{{end}} \nfour", "One{/| }two{/| }three four"},
	{"| A | B |\n|---|--:|\n| *x* `a\\|b` | {{fact \"cve.all.window\"}} |\n| y | |", "table 0()[A B>][{i|x} {c|a|b};9999][y;]"},
	{"| A | B |\n|:-:|:--|\n| x | y |", "table 0()[A^ B][x;y]"},
	{
		"{{ref \"table:mine\"}}\n\nA | B\n--|--\nx | y\n\nTable: *Mine*. {#mine}\n\n{{table \"leaks\"}}Ours.{{end}}\n\n: Next.\n\n|C|\n|-|\n|z|",
		"{table-mine|Table~1} ¶ table 1({i|Mine}.)[A B][x;y] ¶ table 2(Ours.) ¶ table 3(Next.)[C][z]",
	},
	{
		"![A *cat*.](pictures/a%20cat.png){#cat width=50%}\n\n{{figure \"plot\"}}P{{end}}\n\n![](dog.png)\n\n{{ref \"figure:dog\"}} {{ref \"figure:cat\"}}",
		"figure 1(A {i|cat}.)234×117 ¶ figure 2(P)[data/r/tables/leaks.csv] ¶ figure 3()6×3 ¶ {figure-dog|Figure~3} {figure-cat|Figure~1}",
	},
	{
		"[@pre_print] {{cite \"one\"}} [@dvorak:2020;\n@one] [see @one, p. 3; @pre_print]\n{{bibliography}}",
		"[{reference-1|1}] [{reference-2|2}] [{reference-2|2}, {reference-3|3}] [see {reference-2|2}, p. 3; {reference-1|1}] ¶ " +
			"[1] {i|Early}. arXiv:2103.1, 2021. {https://arxiv.org/abs/2103.1|https://arxiv.org/abs/2103.1} ¶ " +
			"[2] A. Author. {i|First}. Venue, 2020. {https://example.org/1|https://example.org/1} ¶ " +
			"[3] Jan Dvořák, An Nguyễn. {i|KVM — a Study}. USENIX Security, pp.~1–12, 2020. {https://doi.org/10.1/a_b%23|https://doi.org/10.1/a_b%23}",
	},
	{"# Thanks {-}\n# More {#m -}\n# Last\n{{ref \"section:m\"}}", "# Thanks ¶ # More ¶ #1 Last ¶ {section-m|“More”}"},
	{
		"*a b*, **c:** _d_ (*e*) *f*/*g* **_h i_** *.NET* **/proc** *box*es non-*j* __k l__ ***m*** *see /proc/*/fd here*",
		"{i|a b}, {b|c:} {i|d} ({i|e}) {i|f}/{i|g} {bi|h i} {i|.NET} {b|/proc} {i|box}es non-{i|j} {b|k l} {bi|m} {i|see /proc/*/fd here}",
	},
	{`pp. 3--5, A--B, "--all" and {{fact "cve.all.window"}}--{{fact "cve.all.window"}} \-\- \"`, `pp. 3–5, A–B, “--all” and 9999–9999 -- "`},
	{"```\n{{\"{{\"}}.State}} $a$ \\cite{x}\n```", "code({{.State}} $a$ \\cite{x})"},
}

func withMaterial(text string) Source {
	return sourceOf("10.md", text, "references.bib", library, "pictures/a cat.png", pngOf(40, 20), "dog.png", pngOf(8, 4), "fake.png", "<svg/>")
}

func TestAnAuthorsMaterial(t *testing.T) {
	for _, c := range material {
		paper, err := withPlot(withMaterial(c.source))
		if err != nil {
			t.Errorf("%s\n%v", c.source, err)
			continue
		}
		got := sketch(paper.Body)
		for _, note := range paper.Footnotes {
			var texts []string
			for _, text := range note.Paragraphs {
				texts = append(texts, styled(text))
			}
			got += fmt.Sprintf(" // %d: %s", note.Number, strings.Join(texts, " ¶ "))
		}
		if got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.source, got, c.want)
		}
	}
}

var asTyped = []string{
	"runs with --privileged, (--rm) and --cap-drop=ALL or -v", `with --name="a b" and FOO='x'`, "i-- and --> and <-- and ---- and v1...v2",
	"reads /proc/*/status and /sys/*/uevent", "*.go, *.md and cap_*", "**/*.go and src/**/x and a/**", "CAP_* and SYS_*, linux-*-generic and x-*-y",
	"_exit and user_*_id, CAP_* too", "*_test.go and test_* files", "ask @someone",
	"v1.*.* or *.example.org and *.example.*", "count(*) and sum(*), [*] and [*]", "*_test.go and foo*", "10.0.*.* and */5 and */2",
	"2*3*4 and a*b + c*d and 2**10 or 2**20", "__init__ and __init__.py and __NR_read and snake_case_name and /a/_b_/c",
	"https://example.org/a--b/_c_/*d*/v1...v2?x='y'&copy=1 and xn--bcher-kva.example and a--b@example.org", "go test ./... and git/a--b.txt",
	`\\server\share and C:\Users\_me\*.txt and ^v\d+\.\d+ and DOMAIN\user and \n`, "R&D &notes; a&b",
	"costs $5 and $10, or $5/$10, US$3 (in US$), 5$ or 6$", "$HOME/$USER and $PATH:$HOME and ${A}${B} and $(x)$(y)",
	"[me@example.org] and @handle and daytona@v1.2.5 and [::1] and ~/a and ~/b", "x^2 and a ~ b and {a, b} and [a] [b]",
}

func TestWhatIsTypedIsWhatIsSet(t *testing.T) {
	for _, typed := range asTyped {
		paper, err := withPlot(withMaterial("So " + typed))
		if err != nil {
			t.Errorf("%s\n%v", typed, err)
		} else if got := sketch(paper.Body); got != "So "+typed {
			t.Errorf("\ntyped So %s\n  set %s", typed, got)
		}
	}
}

// refused gives the line of each mistake, and some words of its message.
var refused = []struct {
	source string
	line   int
	want   string
}{
	{"a $p*q*r$.", 1, "formulas"}, {"a\nb ${u}_{i} +\n{v}_{j}$", 2, "formulas"}, {"$n$", 1, "formulas"}, {"$$\nx\n$$", 1, "formulas"},
	{`$\alpha$`, 1, "formulas"}, {`a \(x\)`, 1, "formulas"}, {`\[ x = y \]`, 1, "formulas"}, {"# On $x$", 1, "formulas"}, {"$ x_i $", 1, "formulas"},
	{`As~\cite{a} says`, 1, "[@key]"}, {`so\citep[p. 3]{a}`, 1, "[@key]"}, {"a\n\n\\newpage", 3, "remove it"}, {`\begin{table}`, 1, `\begin`},
	{`Br\"uckel`, 1, "the letter itself"}, {"a \\\\\nb", 1, "one backslash"}, {"``a''", 1, "quotation"}, {"``a'' and ``b''", 1, "quotation"},
	{"::: {.callout-note}\nA\n:::", 1, "boxes"}, {"a\n:::warning", 2, "boxes"}, {"> [!NOTE]\n> a", 1, "boxes"},
	{"---\ntitle: T\n---\n\nText", 1, "front matter"}, {"\n+++\na = 1\n+++", 2, "front matter"},
	{"a\n\n```sh\nx\n\n# B", 3, "never closed"}, {"```sh\nx\n\nText\n\n```go\ny\n```", 1, "never closed"}, {"- a\n  ```\n  x\n\nText", 2, "never closed"},
	{"```{python}\nx\n```", 1, "never run"},
	{"```\ndocker inspect -f '{{.State.Pid}}'\n```", 2, `{{"{{"}}`}, {"```\n${{ secrets.A }}\n```", 2, `{{"{{"}}`},
	{"```\nx := [][]string{{\"a\", \"b\"}}\n```", 2, `{{"{{"}}`}, {"`{{.}}`", 1, `{{"{{"}}`}, {"{{< include a.md >}}", 1, `{{"{{"}}`},
	{"a^[a note]", 1, "cannot stand in the line"}, {"H~2~O", 1, "lowered"}, {"[a]{.smallcaps}", 1, "attributes"}, {"see @fig-a", 1, "{{ref"},
	{"a\n\n[Update]: fixed", 3, "nothing uses"},
	{"So.[^a]", 1, "no such footnote"}, {"a\n\n[^a]: Lost.", 3, "nothing in this file marks"}, {"a[^a]\n\n[^a]: One.\n\n[^a]: Two.", 5, "twice"},
	{"# A[^a]\n\n[^a]: One.", 1, "cannot be marked"}, {"a[^a]\n\n[^a]: - b", 3, "only paragraphs"}, {"a[^a]\n\n[^a]:", 3, "empty"},
	{"a|b\n-|-\n`x|y`|z", 3, "3 cells"}, {"a|b|c\n-|-|-\nx|y|z\n|x|y|", 4, "only 2 of"}, {"a|b\n-|-\n|x\\|y|", 3, "only 1 of"},
	{"a|b\n-|-\nx|y\nTable: T", 4, "blank line"}, {"|a|b|c|\n|---|---|", 1, "as many cells"}, {"a|b|c\n---|---", 2, "as many cells"}, {"> a|b\n> -|-", 1, "cannot stand in"},
	{"![A](dgo.png)", 1, `no picture paper/dgo.png: give its path from this file; did you mean "dog.png"?`}, {"![A](fake.png)", 1, "neither a PNG"},
	{"| [A](https://example.org) |\n|-|\n| x |", 1, "heading cannot hold a link"},
	{"![A](https://example.org/a.png)", 1, "put a copy"}, {"![A](../a.png)", 1, "put a copy"}, {"a ![A](dog.png)", 1, "of its own"}, {"![A](dog.png){height=3}", 1, "takes"},
	{"[@dvorak:2021]\n{{bibliography}}", 1, `did you mean "dvorak:2020"?`}, {"[@one; two]\n{{bibliography}}", 1, "its own @"},
	{"[@one, @pre_print]\n{{bibliography}}", 1, "semicolons"}, {"As @pre_print shows", 1, "write [@pre_print]"}, {"so $ x + y $ is", 1, "formulas"}, {"a\n[@one]", 2, "{{bibliography}}"},
}

func TestMarkupThatIsNotSetIsRefused(t *testing.T) {
	for _, c := range refused {
		_, err := withPlot(withMaterial(c.source))
		if got := fmt.Sprint(err); !strings.HasPrefix(got, fmt.Sprintf("paper/10.md:%d: ", c.line)) || !strings.Contains(got, c.want) || strings.Contains(got, "\n") {
			t.Errorf("%s\n got %v\nwant only line %d: …%s…", c.source, err, c.line, c.want)
		}
	}
}

func TestOneBuildReportsEveryMistake(t *testing.T) {
	source := sourceOf(
		"10.md", "---\na: b\n---\n$x$ and \\cite{a}\n\n```\n{{ x }}\n```\n\n![A](no.png)\n\n{{table \"leeks\"}}T{{end}}\n\n<b> [@odd; @untitled]\n{{bibliography}}",
		"20.md", "{{if}}", "30.md", "\\newpage\n\n{{fact \"lag.all.longets\"}}", "references.bib", library+"@misc{a title}",
	)
	_, err := withPlot(source)
	var places []string
	for line := range strings.Lines(fmt.Sprint(err)) {
		place, _, _ := strings.Cut(strings.TrimPrefix(line, "paper/"), ": ")
		places = append(places, place)
	}
	want := "10.md:1 10.md:4 10.md:4 10.md:7 10.md:10 10.md:12 10.md:14 20.md:1 30.md:1 30.md:3 references.bib:8 references.bib:9 references.bib:10"
	if got := strings.Join(places, " "); got != want {
		t.Errorf("got %s\n%v", got, err)
	}
}

func TestTeXPastedIntoTheCSVOfReferences(t *testing.T) {
	paper := compose(t, "10.md", "[@w]\n{{bibliography}}",
		"references.csv", "id,authors,title,venue,year,url\n"+`w,"T. Br{\""u}ckel",Wombats under {KVM},$5 & 10%,,`)
	if got, want := sketch(paper.Body[1:]), "[1] T. Brückel. {i|Wombats under KVM}. $5 & 10%."; got != want {
		t.Errorf("got %s", got)
	}
}

func TestARunBringsItsOwnText(t *testing.T) {
	paper := compose(t,
		"01-abstract.md", "Shared.", "10-a.md", "A.", "20-b.md", "B.", "30-c.md", "C.", "other/10-a.md", "Another run's.",
		"r/01-abstract.md", "Own.", "r/15-new.md", "![New.](p.png)", "r/p.png", pngOf(4, 4), "r/20-b.md", "",
	)
	if got := sketch(paper.Abstract) + " // " + sketch(paper.Body); got != "Own. // A. ¶ figure 1(New.)3×3 ¶ C." {
		t.Errorf("got %s", got)
	}
	want := strings.Fields("paper/10-a.md paper/30-c.md paper/r/01-abstract.md paper/r/15-new.md paper/r/20-b.md paper/r/p.png paper/references.csv")
	if got := slices.Sorted(slices.Values(paper.Files)); !slices.Equal(got, want) {
		t.Errorf("it is made from %v", got)
	}
}

func TestProvenanceIsShortBelowAFloatAndWholeInTheSources(t *testing.T) {
	source := sourceOf("10.md", `{{sources}}{{figure "plot"}}P{{end}}`)
	for i := range source.Results.Facts {
		source.Results.Facts[i].Evidence[0].InheritedFrom = "earlier"
	}
	paper, err := withPlot(source)
	if err != nil {
		t.Fatal(err)
	}
	if got := paper.Body[1].(doc.Figure).Note.String(); got != "Evidence: measured (2026-05-21, inherited)." {
		t.Errorf("the note is %q", got)
	}
	if got := fmt.Sprint(paper.Body[0].(doc.Table).Rows); got != "[[Figure\u00a01 measured (2026-05-21, inherited from earlier) leaks.csv]]" {
		t.Errorf("the sources are %s", got)
	}
}

func TestANumberIsTypedHoweverItReachesThePage(t *testing.T) {
	for source, typed := range map[string]bool{
		`{{$n := 17}}{{$n}}`: true, `{{printf "%d" 17}}`: true, `{{17 | print}}`: true, `{{printf "%c%c" 49 55}}`: true, `{{0x11}}`: true,
		`{{plural (rows "subjects") "one" "17 values"}}`: true, `{{count "cve.all.window" "x" "of 17"}}`: true, `{{with "17"}}{{.}}{{end}}`: true,
		`{{define "d"}}{{$}}{{end}}{{template "d" 17}}`: true, `{{or "" 17}}`: true, `{{$n := ""}}{{range rows "subjects"}}{{$n}} {{$n = 17}}{{end}}`: true,

		`{{$n := 2}}{{if gt (len (rows "subjects")) $n}}{{len (rows "subjects")}}{{end}}`: false, `{{printf "%2s" (value "cve.all.window")}}`: false,
		`{{print (literal "17")}}`: false, `{{plural (rows "subjects") "17" "many"}}`: false, `{{index (items "leak.a.leaking") 0}}`: false, `{{printf "CVE-%d" 17}}`: false,
	} {
		if got := compose(t, "10.md", source).Typed; typed != (len(got) == 1 && got[0].Text == "17") || !typed && len(got) > 0 {
			t.Errorf("%s: got %v", source, got)
		}
	}
}
