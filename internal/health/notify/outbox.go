package notify

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"hcd/internal/english"
	"hcd/internal/health"
	"hcd/registry"
)

// The pauses after the webhook has failed.
const (
	// firstPause doubles with each failure, up to longestPause.
	firstPause   = 2 * time.Second
	longestPause = time.Minute
	// refusedPause is how long an alert that the webhook refused lets the others go first.
	refusedPause = 5 * time.Minute
)

// mostNames is more HCs than a server has. It bounds an hour's alerts if an HC keeps coming back under a new name.
// It never holds back an alert about an expected HC.
const mostNames = 32

// Outbox decides which alerts are due, and which one the webhook gets next. It is not safe for concurrent use.
type Outbox struct {
	Config health.Config

	// followed is the judge's latest list of incidents, and recorded has the same by id.
	followed health.Incidents
	recorded map[health.ID]health.Incident
	// uncleared holds those of them that have ended, and still owed their all-clear when the list came.
	uncleared health.Incidents
	// messages holds what the fleet has told, or is about to, of each incident that is still recorded.
	messages map[messageID]Alert
	// queue holds those that the webhook has yet to take, oldest first.
	queue     []messageID
	delivered map[messageID]bool

	// node is this node's name, and sendsSince is when it became the one that sends. That is zero while it is not.
	node       string
	sendsSince time.Time
	// paused is true while nothing may be delivered, as in maintenance.
	paused bool
	retry  retry
}

// messageID names the alert or the all-clear of an incident.
type messageID struct {
	incident health.ID
	allClear bool
}

func (a Alert) id() messageID {
	return messageID{incident: a.incident().ID(), allClear: a.Kind == Resolved}
}

// topic is what the limit of alerts goes by. It has no owner, since a restart gives an HC a new one.
type topic struct {
	kind health.Kind
	name string
}

func topicOf(incident health.Incident) topic {
	return topic{kind: incident.Kind.Worst(), name: incident.Name}
}

// Review takes a snapshot and the new events. It returns the alerts that are due
// now, and their events, which this node must raise.
func (b *Outbox) Review(s health.Snapshot, news []registry.Event) (due []Alert, events []registry.Event) {
	b.hear(news...)
	if len(news) > 0 || !slices.Equal(s.Recorded, b.followed) {
		b.follow(s.Recorded)
	}
	if !b.takeTurn(s) {
		return nil, nil
	}
	for _, alert := range slices.Concat(b.allClears(s), b.alerts(s)) {
		alert.Time = s.Now
		alert.Match = s.Match
		alert.Node = s.Node
		alert.Live = s.LiveHCs()
		alert.Expected = s.ExpectedCount
		due = append(due, alert)
		events = append(events, alert.event(b.Config.Webhook != ""))
	}
	b.hear(events...)
	return due, events
}

// hear takes events, which may come twice and in any order.
func (b *Outbox) hear(events ...registry.Event) {
	if b.messages == nil {
		b.messages = map[messageID]Alert{}
		b.delivered = map[messageID]bool{}
	}
	for _, event := range events {
		if event.Kind == registry.EventDelivered {
			about := health.Incident{Kind: health.Kind(event.Incident), Name: event.Name, Owner: event.Owner, Since: event.Since}
			b.delivered[messageID{incident: about.ID(), allClear: event.Resolves != ""}] = true
		}
		alert, isAlert := alertIn(event)
		if !isAlert || b.has(alert.id()) {
			continue
		}
		b.messages[alert.id()] = alert
		if event.Alert != nil && event.Alert.Queued {
			b.queue = append(b.queue, alert.id())
			clear(b.retry.refused) // older alerts get the chance to go first
		}
	}
	waiting := len(b.queue)
	b.queue = slices.DeleteFunc(b.queue, func(id messageID) bool { return b.delivered[id] })
	if waiting > 0 && len(b.queue) == 0 {
		b.retry = retry{}
	}
}

func (b *Outbox) has(id messageID) bool {
	_, known := b.messages[id]
	return known
}

// follow takes the judge's incidents. An alert is dropped with its incident, delivered or not, and so is its all-clear.
func (b *Outbox) follow(incidents health.Incidents) {
	b.followed = incidents
	b.recorded = make(map[health.ID]health.Incident, len(incidents))
	for _, incident := range incidents {
		b.recorded[incident.ID()] = incident
	}
	b.uncleared = slices.DeleteFunc(slices.Clone(incidents), func(i health.Incident) bool { return i.IsOpen() || !b.owesAllClear(i.ID()) })
	forgotten := func(id messageID) bool {
		_, known := b.recorded[id.incident]
		return !known
	}
	maps.DeleteFunc(b.messages, func(id messageID, _ Alert) bool { return forgotten(id) })
	maps.DeleteFunc(b.delivered, func(id messageID, _ bool) bool { return forgotten(id) })
	b.queue = slices.DeleteFunc(b.queue, forgotten)
}

// takeTurn reports whether this node may send alerts now.
func (b *Outbox) takeTurn(s health.Snapshot) bool {
	b.node = s.Node
	if s.Sender() != s.Node {
		b.sendsSince = time.Time{}
	} else if b.sendsSince.IsZero() {
		b.sendsSince = s.Now
	}
	sends := !b.sendsSince.IsZero() && !s.Settings.InMaintenance(s.Now)
	// The last sender may have delivered what this node finds waiting, and its word may be on the way.
	inherits := len(s.Nodes) > 1 && len(b.queue) > 0 && b.messages[b.queue[0]].Time.Before(b.sendsSince)
	b.paused = !sends || inherits && s.Now.Sub(b.sendsSince) < b.Config.Grace
	return sends
}

// alerts returns one for each open incident that shows and has had none, unless its topic is summed up.
func (b *Outbox) alerts(s health.Snapshot) (alerts []Alert) {
	for _, incident := range s.Incidents {
		record, isRecorded := b.recorded[incident.ID()]
		if !isRecorded || !record.IsOpen() || !isSent(incident.Kind) || b.has(messageID{incident: incident.ID()}) {
			continue
		}
		alert := Alert{Kind: incident.Kind, Name: incident.Name, Owner: incident.Owner, Text: incident.Text, output: incident.Output, Since: incident.Since}
		times, summedUp := b.toldBefore(s.Now, topicOf(incident))
		switch {
		case incident.Kind.Worst() == health.ServerDown: // always goes out
		case times == 0 && incident.Owner != 0 && !isExpected(s, incident.Name) && b.namesTold(s.Now) >= mostNames:
			continue
		case summedUp && s.Now.Sub(incident.Since) < b.Config.Cooldown:
			continue
		case !summedUp && times > 0 && times+1 >= b.Config.MaxPerHour:
			alert.Repeats = times + 1
			alert.Text += fmt.Sprintf("; this keeps happening (%d times in an hour), so the next alert about it comes when it has stopped, or lasted, for %s",
				alert.Repeats, english.Duration(b.Config.Cooldown))
		}
		alerts = append(alerts, alert)
	}
	return alerts
}

func isExpected(s health.Snapshot, name string) bool {
	return slices.ContainsFunc(s.Expected, func(hc health.ExpectedHC) bool { return hc.Name == name })
}

// toldBefore counts the last hour's alerts on a topic whose incidents have ended, and says whether one that sums it up stands.
func (b *Outbox) toldBefore(now time.Time, about topic) (times int, summedUp bool) {
	for id, alert := range b.messages {
		if id.allClear || topicOf(alert.incident()) != about {
			continue
		}
		if now.Sub(alert.Time) < time.Hour && !b.recorded[id.incident].IsOpen() {
			times++
		}
		if alert.Repeats > 0 && b.owesAllClear(id.incident) {
			summedUp = true
		}
	}
	return times, summedUp
}

// namesTold counts the HCs' names in the last hour's alerts.
func (b *Outbox) namesTold(now time.Time) int {
	names := map[string]bool{}
	for _, alert := range b.messages {
		if alert.Owner != 0 && now.Sub(alert.Time) < time.Hour {
			names[alert.Name] = true
		}
	}
	return len(names)
}

func (b *Outbox) owesAllClear(incident health.ID) bool {
	return b.has(messageID{incident: incident}) && !b.has(messageID{incident: incident, allClear: true})
}

// allClears returns one for each incident that has had an alert, and has ended.
func (b *Outbox) allClears(s health.Snapshot) (allClears []Alert) {
	for _, incident := range b.uncleared {
		if !b.owesAllClear(incident.ID()) {
			continue
		}
		alert := b.messages[messageID{incident: incident.ID()}]
		if alert.Repeats > 0 {
			incident = b.wholeSpell(s, incident)
		}
		if !incident.IsOpen() {
			allClears = append(allClears, Alert{
				Kind: Resolved, Name: alert.Name, Owner: alert.Owner, Text: incident.Outcome,
				Since: alert.Since, Resolves: alert.Kind, Seconds: int(incident.Length().Seconds()),
			})
		}
	}
	return allClears
}

// wholeSpell stretches an incident over all that followed on its topic. It is open until they have stopped for the cooldown.
func (b *Outbox) wholeSpell(s health.Snapshot, first health.Incident) health.Incident {
	last := first
	more := 0
	for _, incident := range s.Recorded {
		if topicOf(incident) != topicOf(first) || !incident.Since.After(first.Since) {
			continue
		}
		if incident.IsOpen() {
			return incident
		}
		more++
		if incident.Until.After(last.Until) {
			last = incident
		}
	}
	if s.Now.Sub(last.Until) < b.Config.Cooldown {
		return health.Incident{}
	}
	first.Until = last.Until
	first.Outcome = fmt.Sprintf("%s; the trouble came back %s after the last alert, and has now stayed away for %s",
		last.Outcome, english.Count(more, "time"), english.Duration(s.Now.Sub(last.Until)))
	return first
}

// retry is how the webhook has been failing. Its times are real ones, not those of the match.
type retry struct {
	cause     error
	pause     time.Duration
	notBefore time.Time
	// refused holds when to try again with each incident whose alert the webhook refused.
	refused map[health.ID]time.Time
}

// Next returns the alert that the webhook should get now. An all-clear never passes its alert.
func (b *Outbox) Next(now time.Time) (alert Alert, found bool) {
	if b.paused || b.Config.Webhook == "" || now.Before(b.retry.notBefore) {
		return Alert{}, false
	}
	for _, id := range b.queue {
		if alert := b.messages[id]; !now.Before(b.retry.refused[id.incident]) {
			alert.Node = b.node
			return alert, true
		}
	}
	return Alert{}, false
}

// Delivered notes that the webhook took an alert, and returns the event that this node must raise.
func (b *Outbox) Delivered(now time.Time, alert Alert) registry.Event {
	receipt := alert.receipt(now)
	b.hear(receipt)
	b.retry.pause = 0
	return receipt
}

// Failed notes that the webhook did not take an alert, which stays queued.
func (b *Outbox) Failed(now time.Time, alert Alert, cause error) {
	b.retry.cause = cause
	if isRefusal(cause) {
		if b.retry.refused == nil {
			b.retry.refused = map[health.ID]time.Time{}
		}
		b.retry.refused[alert.id().incident] = now.Add(refusedPause)
		return
	}
	answer, _ := errors.AsType[badAnswer](cause)
	b.retry.pause = min(max(firstPause, 2*b.retry.pause), longestPause)
	b.retry.notBefore = now.Add(max(b.retry.pause, answer.retryAfter))
}

// problem says why alerts are waiting, or returns "". A refusal stands until the webhook takes an alert, since it may be revoked.
func (b *Outbox) problem() string {
	switch {
	case b.retry.cause != nil && len(b.queue) > 0:
		return fmt.Sprintf("an alert is waiting to be tried again (%d in all): %v", len(b.queue), b.retry.cause)
	case isRefusal(b.retry.cause):
		return fmt.Sprintf("an alert was never delivered: %v", b.retry.cause)
	default:
		return ""
	}
}

func isRefusal(cause error) bool {
	answer, answered := errors.AsType[badAnswer](cause)
	return answered && !answer.mayPass()
}
