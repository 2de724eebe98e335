package rule

import "testing"

func (w *world) floor(match string) *Set {
	return w.load("allowlist: [tool do ...]\nfloors: [{match: '" + match + "', at_least: irreversible}]")
}

func TestAFloorFindsItsWordsHoweverTheyAreSpelled(t *testing.T) {
	w := newWorld(t)
	push := w.floor("tool push --force|-f|+*")
	w.expect(push, "irreversible", "tool do push -f", "tool do -f x push", "tool do push -uf", "tool do push -fu", "tool do push --force",
		"tool do push --for", "tool do push --force=true", "tool do push -force", "tool do push +main", "tool do push -- -f")
	w.expect(push, "reversible", "tool do push", "tool do -f", "tool do pushy -f", "tool do push --follow", "tool do push a+b", "tool do push force")

	remove := w.floor("tool -rf")
	w.expect(remove, "irreversible", "tool do -rf", "tool do -fr", "tool do -r x -f", "tool do -vfr")
	w.expect(remove, "reversible", "tool do -r")

	namespace := w.floor("tool ns --env=prod")
	w.expect(namespace, "irreversible", "tool do ns --env=prod", "tool do ns/a --env prod", "tool do ns,pods --en=prod", "tool do pods,ns --env prod")
	w.expect(namespace, "reversible", "tool do ns --env=test", "tool do dns --env=prod")
}

func TestAFloorKnowsTheSpellingsThatARuleDeclares(t *testing.T) {
	w := newWorld(t)
	set := w.load(oneRule(`command: tool, options: [-y|--force, -v, "-n {n}"], args: {n: {text: true}}`) +
		"floors: [{match: tool --force, at_least: recoverable}, {match: tool prod*, at_least: forbidden}]")
	w.expect(set, "reversible", "tool -v -n test")
	w.expect(set, "recoverable", "tool -vy")
	w.expect(set, "forbidden", "tool -vnprod-1")
}

func TestAFloorCoversALinkedProgramAndAdmitsNothing(t *testing.T) {
	w := newWorld(t)
	w.link("bin/t", "tool")
	set := w.load("allowlist: [t x, $ROOT/bin/tool x]\nfloors: [{match: tool, at_least: recoverable}]")
	w.expect(set, "recoverable", "t x", "$ROOT/bin/tool x")
	w.expect(set, "miss", "tool y")
}

func TestAFloorMayExceptRules(t *testing.T) {
	w := newWorld(t)
	set := w.load(`allowlist: [tool other ...]
defaults: {capability: c, consequence: reversible, args: {x: {text: true}}}
rules: [{name: search, command: "tool search {x}"}, {name: do, command: "tool do {x}"}]
floors: [{match: tool erase, at_least: irreversible, except: [sea*, tool*]}]`)
	w.expect(set, "reversible", "tool search erase")
	w.expect(set, "irreversible", "tool do erase", "tool other erase")
}

func TestTheGravestConsequenceAndTheMostApprovalsWin(t *testing.T) {
	w := newWorld(t)
	set := w.load(`allowlist: [tool a ...]
rules: [{name: r, command: tool a grave, capability: c, consequence: irreversible}]
floors:
  - {match: tool grave, at_least: recoverable}
  - {match: tool two, at_least: irreversible, approvals: 2}
  - {match: tool one, at_least: irreversible}
  - {match: other, at_least: irreversible, approvals: 9}`)
	if m := w.match(set, "tool a grave"); m.Consequence != Irreversible || m.Rule.Name != "r" || m.Floor != "" || m.Approvals != 1 {
		t.Errorf("got %+v", m)
	}
	if m := w.match(set, "tool a one two"); m.Approvals != 2 || m.Floor != "tool two" {
		t.Errorf("got %+v", m)
	}
	if most := set.MaxApprovals(); most.Value != 2 || most.At.Line != 5 {
		t.Errorf("got %+v", most)
	}
}

func TestMovingOrClusteringAFlagDoesNotAvoidTheStricterRule(t *testing.T) {
	w := newWorld(t)
	set := w.load(`defaults: {capability: c, args: {to: {pattern: "[a-z]+"}}}
rules:
  - {name: light, command: "tool push {to}", options: [-f, -u], consequence: reversible}
  - {name: grave, command: "tool push -f {to}", consequence: irreversible}`)
	w.expect(set, "reversible", "tool push a", "tool push -u a")
	w.expect(set, "irreversible", "tool push -f a", "tool push a -f", "tool push -uf a", "tool push -u a -f")
}
