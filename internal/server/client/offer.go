package client

import (
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcprove/mcprove/scenario"
)

// Offer is what the client tells the server that it can do.
type Offer struct{ Elicit, Sample, Roots bool }

// OfferFor returns what the scenarios script, and no more: a server may behave
// differently towards a client that offers more.
func OfferFor(scenarios ...scenario.Scenario) (o Offer) {
	for i := range scenarios {
		s := &scenarios[i]
		for _, step := range slices.Concat(s.Setup, s.Steps, s.Verify, s.Teardown) {
			o = o.union(Offer{Elicit: step.Elicit != nil, Sample: step.Sample != nil, Roots: step.Roots != nil})
		}
	}
	return o
}

func (o Offer) union(other Offer) Offer {
	return Offer{Elicit: o.Elicit || other.Elicit, Sample: o.Sample || other.Sample, Roots: o.Roots || other.Roots}
}

// Widen adds to what the client offers. Servers learn of it in the handshake,
// so a connection that began without it ends, and no call may be in progress.
func (c *Client) Widen(o Offer) {
	c.connMu.Lock()
	defer c.connMu.Unlock()
	for _, other := range c.others {
		other.Widen(o)
	}
	wider := c.offer.union(o)
	if wider != c.offer && c.conn != nil {
		c.disconnect(c.Grace)
	}
	c.offer = wider
}

// capabilities returns the offer, in the terms of a revision.
func (c *Client) capabilities(protocol string) *mcp.ClientCapabilities {
	caps := &mcp.ClientCapabilities{}
	if c.offer.Elicit {
		caps.Elicitation = &mcp.ElicitationCapabilities{}
		if protocol >= legacy {
			caps.Elicitation.Form = &mcp.FormElicitationCapabilities{}
			caps.Elicitation.URL = &mcp.URLElicitationCapabilities{}
		}
	}
	if c.offer.Sample {
		caps.Sampling = &mcp.SamplingCapabilities{}
		if protocol >= legacy {
			caps.Sampling.Tools = &mcp.SamplingToolsCapabilities{}
		}
	}
	if c.offer.Roots {
		caps.RootsV2 = &mcp.RootCapabilities{ListChanged: protocol < modern}
	}
	if protocol >= modern {
		caps.AddExtension(tasksExtension, nil)
	}
	return caps
}
