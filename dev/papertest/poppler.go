package papertest

import (
	"crypto/sha256"
	"fmt"
	"html"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"sandpaper/dev/testkit"
)

// answers spares reading a PDF again, which takes poppler half a second.
var answers sync.Map

// Poppler runs one of poppler's programs on a PDF and returns what it prints.
// The argument "FILE" stands for the PDF. Any complaint about it fails the test.
func Poppler(t *testing.T, pdf []byte, program string, args ...string) string {
	t.Helper()
	testkit.Need(t, program)
	question := fmt.Sprintf("%x %s %q", sha256.Sum256(pdf), program, args)
	if answer, asked := answers.Load(question); asked {
		return answer.(string)
	}
	var complaints strings.Builder
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stderr = t.TempDir(), &complaints
	if err := os.WriteFile(filepath.Join(cmd.Dir, "FILE"), pdf, 0o666); err != nil {
		t.Fatal(err)
	}
	out, err := cmd.Output()
	if err != nil || complaints.Len() > 0 {
		t.Fatalf("%s: %v\n%s", program, err, &complaints)
	}
	answers.Store(question, string(out))
	return string(out)
}

// Text returns a PDF's text in the order in which it is drawn, with single spaces.
func Text(t *testing.T, pdf []byte) string {
	t.Helper()
	var (
		text   strings.Builder
		before Word
	)
	for _, word := range slices.Concat(Words(t, pdf)...) {
		if touches := math.Abs(word.Left-before.Right) < 0.5 && word.Top < before.Bottom; !touches { // poppler parts a word where its font changes
			text.WriteByte(' ')
		}
		text.WriteString(word.Text)
		before = word
	}
	return strings.Join(strings.Fields(text.String()), " ")
}

// Word is a word and its box, in points from the top left corner of the page.
type Word struct {
	Text                     string
	Left, Top, Right, Bottom float64
}

// Words returns the words of each page.
func Words(t *testing.T, pdf []byte) (pages [][]Word) {
	t.Helper()
	for line := range strings.Lines(Poppler(t, pdf, "pdftotext", "-raw", "-bbox", "FILE", "-")) {
		// Poppler gives each element a line. To decode them as XML takes longer than to make the PDF.
		switch parts := strings.SplitN(strings.TrimSpace(line), `"`, 9); parts[0] {
		case "<page width=":
			pages = append(pages, nil)
		case "<word xMin=":
			edge := func(i int) float64 {
				n, err := strconv.ParseFloat(parts[i], 64)
				if err != nil {
					t.Fatalf("pdftotext printed %q", line)
				}
				return n
			}
			text := html.UnescapeString(strings.TrimSuffix(parts[8][1:], "</word>"))
			pages[len(pages)-1] = append(pages[len(pages)-1], Word{text, edge(1), edge(3), edge(5), edge(7)})
		}
	}
	if len(pages) == 0 || len(pages[0]) == 0 {
		t.Fatal("pdftotext found no words")
	}
	return pages
}

// CheckMargins fails if a word reaches more than slack points into a one-inch margin.
func CheckMargins(t *testing.T, pdf []byte, slack float64) {
	t.Helper()
	for i, page := range Words(t, pdf) {
		for _, w := range page {
			if min(w.Left, w.Top, 612-w.Right, 792-w.Bottom) < 72-slack {
				t.Fatalf("page %d: %+v is in the margin", i+1, w)
			}
		}
	}
}

// CheckFonts fails unless every font is an embedded outline font.
func CheckFonts(t *testing.T, pdf []byte) {
	t.Helper()
	fonts := strings.Split(strings.TrimSpace(Poppler(t, pdf, "pdffonts", "FILE")), "\n")[2:]
	if len(fonts) == 0 {
		t.Fatal("the PDF has no fonts")
	}
	for _, font := range fonts {
		if fields := strings.Fields(font); fields[len(fields)-5] != "yes" || strings.Contains(font, "Type 3") {
			t.Errorf("not an embedded outline font: %s", font)
		}
	}
}

// CheckTallTable fails unless a PDF of TallTable has all of its text inside the
// margins, each row's cells level, and the header on every page.
func CheckTallTable(t *testing.T, pdf []byte) {
	t.Helper()
	CheckMargins(t, pdf, 1)
	type place struct {
		page int
		Word
	}
	places := map[string]place{}
	headed := map[int]bool{}
	for i, page := range Words(t, pdf) {
		for _, w := range page {
			places[w.Text] = place{i, w}
			headed[i] = headed[i] || w.Text == "Right"
		}
	}
	for _, row := range TallTable().Rows {
		name := places[row[0].String()]
		for _, cell := range row {
			words := strings.Fields(strings.TrimSuffix(cell.String(), LongURL))
			if first := places[words[0]]; first.page != name.page || first.Top != name.Top {
				t.Errorf("%s is not level with %s", words[0], row[0])
			}
			for _, word := range words {
				if at, found := places[word]; !found || !headed[at.page] {
					t.Fatalf("%s is missing, or on a page without the header", word)
				}
			}
		}
	}
	if !strings.Contains(strings.ReplaceAll(Text(t, pdf), " ", ""), LongURL) {
		t.Error("the long URL is not whole")
	}
}
