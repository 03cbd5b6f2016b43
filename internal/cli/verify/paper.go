package verify

import (
	"bytes"
	"errors"
	"maps"
	"path"

	"golang.org/x/sync/errgroup"

	"sandpaper/internal/cell"
	"sandpaper/internal/fault"
	"sandpaper/internal/store"
	"sandpaper/render"
	"sandpaper/render/doc"
)

// checkPaper renders the paper twice, and makes the checks that need it.
func (r *Report) checkPaper() error {
	run := r.Analyzed
	in, err := run.RenderInput()
	if err != nil {
		return err
	}
	var (
		renders [2]*render.Output
		group   errgroup.Group
	)
	for i := range renders {
		group.Go(func() (err error) {
			renders[i], err = render.All(in)
			return err
		})
	}
	err = group.Wait()
	if _, broken := errors.AsType[*fault.Unmet](err); broken {
		r.stop(claimsCheck, err, claimsSummary, "not checked: no paper can be made while a claim does not hold")
		return nil
	} else if err != nil {
		return err
	}
	r.Output = renders[0]
	figures, err := checkFigures(run, r.Output.Figures)
	if err == nil {
		r.add(checked(claimsCheck, nil, claimsSummary), checkTyped(r.Output.Paper), figures, checkRenders(run.Run, renders[0], renders[1]))
	}
	return err
}

const claimsSummary = "the manuscript's claims, against the facts"

func checkTyped(paper *doc.Paper) *Check {
	var findings []Finding
	for _, literal := range paper.Typed {
		f := finding(Broken, literal.At.File, literal.At.Line, "%q is typed into the text: take it from a fact, or write {{literal %[1]q}} if it is no result", literal.Text)
		f.Found = literal.Text
		findings = append(findings, f)
	}
	return checked(typedCheck, findings, "the manuscript, for numbers and dates that no fact stands behind")
}

func checkRenders(run *store.Run, first, second *render.Output) *Check {
	everything := func(outputs *render.Output) store.Files {
		files := store.Files(outputs.Editions).In(run.BuildDir())
		maps.Copy(files, store.Files(outputs.Figures).In(run.FiguresDir()))
		return files
	}
	var findings []Finding
	once, again := everything(first), everything(second)
	for _, name := range once.Names() {
		if !bytes.Equal(once[name], again[name]) {
			findings = append(findings, finding(Broken, name, 0, "differs between two renders of the same run, which is a fault in sandpaper"))
		}
	}
	for _, name := range store.Files(first.Editions).Names() {
		name = path.Join(run.BuildDir(), name)
		if built, err := cell.Generated.ReadBytes(run.Study.FS, name); err == nil && !bytes.Equal(built, once[name]) {
			findings = append(findings, finding(Note, name, 0, "is not what the run gives now: `sandpaper build` renews it"))
		}
	}
	return checked(rendersCheck, findings, "%d files, made twice and compared byte for byte", len(once))
}
