package rule

import (
	"cmp"
	"maps"
	"slices"
)

// with lays a patch over a rule: single values replace, maps merge by key and lists grow.
// It serves both `defaults` and `override`.
func (s Spec) with(patch Spec) Spec {
	examples := s.Examples
	if isSet(s.Command) && isSet(patch.Command) {
		examples = Examples{} // they were of the old command
	}
	if patch.Consequence != 0 && patch.Consequence != s.Consequence {
		s.Approvals = located[int]{}
	}
	return Spec{
		Name:          cmp.Or(s.Name, patch.Name),
		Description:   cmp.Or(patch.Description, s.Description),
		Capability:    cmp.Or(patch.Capability, s.Capability),
		Command:       cmp.Or(patch.Command, s.Command),
		GlobalOptions: slices.Concat(s.GlobalOptions, patch.GlobalOptions),
		Options:       slices.Concat(s.Options, patch.Options),
		Required:      slices.Concat(s.Required, patch.Required),
		Parsing:       cmp.Or(patch.Parsing, s.Parsing),
		Args:          merged(s.Args, patch.Args),
		Consequence:   cmp.Or(patch.Consequence, s.Consequence),
		Approvals:     cmp.Or(patch.Approvals, s.Approvals),
		Timeout:       cmp.Or(patch.Timeout, s.Timeout),
		Stdin:         cmp.Or(patch.Stdin, s.Stdin),
		Workspace:     cmp.Or(patch.Workspace, s.Workspace),
		Env:           merged(s.Env, patch.Env),
		RunAs:         cmp.Or(patch.RunAs, s.RunAs),
		Sandbox:       s.Sandbox.with(patch.Sandbox),
		Lease:         slices.Concat(s.Lease, patch.Lease),
		Examples: Examples{
			Allow:  slices.Concat(examples.Allow, patch.Examples.Allow),
			Hold:   slices.Concat(examples.Hold, patch.Examples.Hold),
			Refuse: slices.Concat(examples.Refuse, patch.Examples.Refuse),
		},
		At: patch.At,
	}
}

func (s SandboxSpec) with(patch SandboxSpec) SandboxSpec {
	switch {
	case isSet(patch.kind), s.reach == nil && patch.reach != nil:
		return patch
	case patch.reach == nil:
		return s
	}
	return SandboxSpec{reach: &reachSpec{
		Read:        slices.Concat(s.reach.Read, patch.reach.Read),
		Write:       slices.Concat(s.reach.Write, patch.reach.Write),
		Exec:        s.reach.Exec.with(patch.reach.Exec),
		Network:     s.reach.Network.with(patch.reach.Network),
		UnixSockets: cmp.Or(patch.reach.UnixSockets, s.reach.UnixSockets),
	}}
}

// with lets a list narrow `true`, and an empty list mean nothing here too.
func (s switchOrList) with(patch switchOrList) switchOrList {
	switch {
	case len(patch.list) > 0:
		return switchOrList{list: slices.Concat(s.list, patch.list)}
	case patch.list != nil, isSet(patch.all):
		return patch
	}
	return s
}

// merged may return one of its arguments, so its result is only to be read.
func merged[V any](base, patch map[string]V) map[string]V {
	if len(base) == 0 {
		return patch
	}
	if len(patch) == 0 {
		return base
	}
	both := maps.Clone(base)
	maps.Copy(both, patch)
	return both
}
