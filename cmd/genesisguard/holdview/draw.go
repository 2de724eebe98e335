package holdview

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/genesisguard/genesisguard/policy/quote"
)

const (
	bold, reverse, normal = "\x1b[1m", "\x1b[7m", "\x1b[0m"
	listRows              = 6
	// chromeRows are the title, the two dividers, the notice and the keys.
	chromeRows = 5
)

// draw returns the screen's lines, and how many of them show the selected hold.
func (v *view) draw(width, height int) (screen []string, page int) {
	title := fmt.Sprintf("GenesisGuard: %d waiting", len(v.pending))
	if v.offline {
		title += " (the guard is away; reconnecting)"
	}
	list := v.drawList(width, min(listRows, max(1, height/4)))
	page = max(1, height-chromeRows-len(list))
	detail, more := v.drawDetail(width, page)
	divider := strings.Repeat("─", width)
	screen = append(append([]string{bold + fit(title, width) + normal}, list...), divider)
	screen = append(screen, detail...)
	screen = append(screen, make([]string, page-len(detail))...)
	if more > 0 {
		divider = reverse + fit(fmt.Sprintf(" %d more lines: press space to read on ", more), width) + normal
	}
	notice, keys := v.notice, "a approve  d deny  g grant 20 runs for 1h  ↑↓ select  space/b page  q quit"
	if fit(keys, width) != keys {
		keys = "a approve  d deny  g grant  q quit"
	}
	if v.denying != "" {
		notice, keys = "Enter denies "+v.denying+", Esc goes back", "Reason: "+v.reason+"_"
		for _, rest := cut(keys, width); rest != ""; _, rest = cut(keys, width) { // the end is what is being typed
			_, size := utf8.DecodeRuneInString(keys)
			keys = keys[size:]
		}
	}
	return append(screen, divider, fit(notice, width), bold+fit(keys, width)+normal), page
}

func (v *view) drawList(width, rows int) (lines []string) {
	if len(v.pending) == 0 {
		return []string{fit("No command is held. New ones appear here.", width)}
	}
	first := max(0, v.position()-rows+1)
	for _, h := range v.pending[first:min(len(v.pending), first+rows)] {
		line := fmt.Sprintf("%s  %s  %-12s  %s", h.GetId(), quote.Word(h.GetAgentId()), h.GetConsequence(), quote.Argv(h.GetArgv()))
		if h.GetId() == v.selected {
			lines = append(lines, reverse+fit("> "+line, width)+normal)
		} else {
			lines = append(lines, fit("  "+line, width))
		}
	}
	return lines
}

func (v *view) drawDetail(width, rows int) (lines []string, more int) {
	if v.selected == "" {
		return nil, 0
	}
	indent := strings.Repeat(" ", labelWidth)
	for _, line := range Describe(v.pending[v.position()], v.stdin) {
		part, rest := cut(line, width)
		for lines = append(lines, part); rest != ""; lines = append(lines, indent+part) {
			part, rest = cut(rest, max(width-labelWidth, 2))
		}
	}
	v.scroll = max(0, min(v.scroll, len(lines)-rows))
	end := min(len(lines), v.scroll+rows)
	v.seenAll = v.seenAll || end == len(lines)
	return lines[v.scroll:end], len(lines) - end
}

// cut counts every character that may be wide as wide: a line can then fall short, but never spill over.
func cut(text string, width int) (fits, rest string) {
	for i, r := range text {
		if width--; r >= 0x1100 {
			width--
		}
		if width < 0 && i > 0 {
			return text[:i], text[i:]
		}
	}
	return text, ""
}

// fit shortens a line visibly.
func fit(text string, width int) string {
	if _, rest := cut(text, width); rest == "" {
		return text
	}
	fits, _ := cut(text, width-2)
	return fits + "…"
}
