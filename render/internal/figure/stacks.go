package figure

import (
	"image/color"

	"sandpaper/internal/method"
)

// The engine classes, as the subjects table spells them.
const (
	microVM         = string(method.MicroVM)
	userspaceKernel = string(method.UserspaceKernel)
	container       = string(method.Container)
	noSandbox       = string(method.None)
)

var engineClasses = [...]struct{ name, title string }{
	{microVM, "MicroVM"}, {userspaceKernel, "Userspace kernel"}, {container, "Container"},
}

// The four layers of the model, from the top.
const (
	guestCode = iota
	guestKernel
	runtimeLayer
	hostKernel
)

var layerNames = [...]struct{ number, name string }{
	{"L4", "Guest userspace"}, {"L3", "Guest kernel"}, {"L2", "Runtime"}, {"L1", "Host kernel"},
}

// stack is one column of the four-layer model.
type stack struct {
	span
	top, storey, gap float64
}

// classStacks divides the width right of left among the engine classes.
func classStacks(left, top, storey, gap float64) (stacks [len(engineClasses)]stack) {
	const gutter = 14
	width := (rightEdge - left + gutter) / float64(len(stacks))
	for i := range stacks {
		x := left + float64(i)*width
		stacks[i] = stack{span{x, x + width - gutter}, top, storey, gap}
	}
	return stacks
}

func (st stack) layer(i int) box { return st.layers(i, i) }

func (st stack) layers(upper, lower int) box {
	pitch := st.storey + st.gap
	return box{st.left, st.top + float64(upper)*pitch, st.right, st.top + float64(lower)*pitch + st.storey}
}

// finish is how a block of a stack is painted.
type finish struct {
	ground color.NRGBA
	edge   lineStyle
	name   typeStyle
	remark typeStyle
}

var (
	plainBlock  = finish{white, solid(slate, 0.6), bodyType, noteType}
	quietBlock  = finish{wash, hairline, bodyType.in(slate), noteType}
	engineBlock = finish{paleBlue, solid(blue, 0.6), bodyType, noteType}
	solidBlock  = finish{blue, solid(blue, 0.6), bodyType.bold().in(white), noteType.in(white)}
	hostBlock   = finish{ink, solid(ink, 0.6), bodyType.bold().in(white), noteType.in(white)}
	absentBlock = finish{white, dashed(silver, 0.6), asideType, asideType}
)

func (s *sheet) block(b box, f finish, name, remark string) {
	s.panel(b, f.ground, f.edge)
	s.reach(b.bottom + margin)
	if remark == "" {
		s.text(b.centre(), b.middle(), name, f.name.centred())
		return
	}
	s.text(b.centre(), b.middle()-5, name, f.name.centred())
	s.text(b.centre(), b.middle()+5.5, remark, f.remark.centred())
}

// descend draws an arrow at x from one block down to another.
func (s *sheet) descend(x float64, from, to box, pen lineStyle) {
	s.arrow(x, from.bottom, x, to.top-0.3, pen)
}

// member is a subject listed under its class, with one thing said about it.
type member struct {
	class, name string
	detail      string
	brief       string // stands for name and detail where lines are scarce
}

// rosters lists the members under the stack of their class, and below those
// any that belong to no class.
func (s *sheet) rosters(stacks [len(engineClasses)]stack, top float64, members []member) {
	byClass := map[string][]member{}
	for _, m := range members {
		switch m.class {
		case microVM, userspaceKernel, container, noSandbox:
			byClass[m.class] = append(byClass[m.class], m)
		default:
			byClass[inconclusive] = append(byClass[inconclusive], m)
		}
	}
	var footer []string
	for _, rest := range []struct{ class, lead string }{{noSandbox, "Control, with no sandbox:"}, {inconclusive, "Class inconclusive:"}} {
		if list := byClass[rest.class]; len(list) > 0 {
			const mostLines = 16
			items := append([]string{rest.lead}, briefs(list)...)
			footer = append(footer, smallType.flow(items, rightEdge-stacks[0].left, mostLines)...)
		}
	}
	room := pageHeight - top - float64(len(footer))*leading - 12
	longest := 1
	for _, class := range engineClasses {
		longest = max(longest, len(byClass[class.name]))
	}
	r := fitRows(longest, room, 13)
	for i, class := range engineClasses {
		s.roster(stacks[i].span, top, r, byClass[class.name])
	}
	if len(footer) > 0 {
		y := s.height + 3
		s.line(stacks[0].left, y, rightEdge, y, hairline)
		s.lines(stacks[0].left, y+8, footer, smallType)
	}
}

func (s *sheet) roster(column span, top float64, r rows, members []member) {
	width := column.right - column.left
	switch {
	case len(members) == 0:
		s.text(column.left, r.middle(top, 0), "no subject in this run", asideType)
	case len(members) > r.shown:
		s.lines(column.left, top+leading/2, smallType.flow(briefs(members), width, int(r.height()/leading)), smallType)
	default:
		nameType := rowType(r.pitch).bold()
		const gap = 8
		var names, details []string
		for _, m := range members {
			names, details = append(names, m.name), append(details, m.detail)
		}
		nameRoom := nameType.widest(names, width-gap-noteType.widest(details, width/2))
		for i, m := range members {
			y := r.middle(top, i)
			name := nameType.shorten(m.name, nameRoom)
			// Details line up, but a long one may start early rather than be cut.
			indent := max(nameType.width(name)+gap, min(nameRoom+gap, width-noteType.width(m.detail)))
			s.text(column.left, y, name, nameType)
			s.text(column.left+indent, y, noteType.shorten(m.detail, width-indent), noteType)
		}
	}
}

// briefs returns the members' short forms as the items of a list.
func briefs(members []member) []string {
	items := make([]string, len(members))
	for i, m := range members {
		items[i] = m.brief
		if i < len(members)-1 {
			items[i] += ","
		}
	}
	return items
}
