package policy

import "time"

const (
	requestWindow = 5 * time.Minute

	// Retention is how long a used request id and its result must be kept. Any older request is refused as expired.
	Retention = 24 * time.Hour
)

// Authenticate checks that the request is well formed, fresh, and comes from its agent. Until it has
// passed, nothing that a request says may cost the guard more than this.
func (j *Judge) Authenticate(r *Request, now Now) *Refusal {
	if refusal := r.checkForm(); refusal != nil {
		return refusal
	}
	r.signerCheckedBy = nil
	if refusal := j.checkSigner(r); refusal != nil {
		return refusal
	}
	if off := now.Clock.Sub(r.RequestedAt).Abs(); off > requestWindow {
		return Refuse(RequestExpired, "the request is dated %s and the guard's clock shows %s, more than %v apart; sign it again, and check both clocks",
			showTime(r.RequestedAt), showTime(now.Clock), requestWindow)
	}
	if now.Latest.Sub(r.RequestedAt) > Retention-2*requestWindow {
		return Refuse(RequestExpired, "the guard may have forgotten requests of this date%s", now.setBack())
	}
	return nil
}

// checkSigner verifies the signature once for each judge: a request that waits may meet a second one.
func (j *Judge) checkSigner(r *Request) *Refusal {
	if r.signerCheckedBy == j {
		return nil
	}
	agent, known := j.policy.Agents[r.Agent]
	if !known || r.SignedBy == nil || !r.SignedBy(agent.Keys) {
		return Refuse(InvalidRequestSignature,
			"no key that the guard holds for agent %s signed this request; sign with that agent's key, or have the operator add it", Show(r.Agent))
	}
	if refusal := checkPeer(r, agent); refusal != nil {
		return refusal
	}
	r.signerCheckedBy = j
	return nil
}

func checkPeer(r *Request, agent Agent) *Refusal {
	switch peer := r.Peer; {
	case peer.ConfinedAgent != "" && peer.ConfinedAgent != r.Agent:
		return Refuse(PeerNotAllowed, "this confinement is for agent %s alone; use that agent's identity", Show(peer.ConfinedAgent))
	case agent.Confined && peer.ConfinedAgent == "":
		return Refuse(ConfinementRequired, "agent %s is served only under confinement; start it with `genesisguard confine --agent %[1]s -- PROGRAM`", Show(r.Agent))
	case agent.UID != nil && !peer.Identified():
		return Refuse(PeerNotAllowed, "agent %s is tied to a uid, which TCP does not show; use the guard's Unix socket", Show(r.Agent))
	case agent.UID != nil && peer.UID != *agent.UID:
		return Refuse(PeerNotAllowed, "agent %s is tied to uid %d and this call comes from uid %d; run it under its own uid", Show(r.Agent), *agent.UID, peer.UID)
	}
	return nil
}

// setBack explains an expiry that the clock alone would not.
func (n Now) setBack() string {
	if n.Latest.Sub(n.Clock) < time.Minute {
		return ""
	}
	return " (the guard's clock has been set back from " + showTime(n.Latest) +
		", and expiries go by that time; if it was wrong, the operator can restart the guard with --reset-clock)"
}
