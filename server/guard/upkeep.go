package guard

import (
	"context"
	"time"

	"go.uber.org/zap"

	"github.com/genesisguard/genesisguard/policy"
)

// upkeep does what no request asks for. Nothing that is refused or allowed depends on its being on time.
func (g *Guard) upkeep(ctx context.Context) {
	defer close(g.upkeepDone)
	often, seldom := time.NewTicker(time.Second), time.NewTicker(time.Minute)
	defer often.Stop()
	defer seldom.Stop()
	g.tidy()
	for {
		select {
		case <-ctx.Done():
			g.flights.settleOwed(g.store)
			return
		case <-often.C:
			g.flights.settleOwed(g.store)
			g.warnOf(g.expireHolds())
		case <-seldom.C:
			g.tidy()
		}
	}
}

func (g *Guard) tidy() {
	g.flushNoise()
	g.warnOf(g.store.PruneExpired(g.now().Latest, policy.Retention))
	g.warnOf(g.forgetEndedConfinements())
}

func (g *Guard) warnOf(err error) {
	if err != nil {
		g.options.Log.Warn("upkeep of the state failed, and will be tried again", zap.Error(err))
	}
}
