package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"hcd/internal/history"
)

// A chart is drawn in a box of this size, which the browser stretches. Its labels are HTML, so they keep their size.
const (
	chartWidth  = 1000
	chartHeight = 300
	// colours is how many the stylesheet has.
	colours = 8
)

type chart struct {
	Title, Across string
	// XLabels and YLabels are evenly spaced, from left to right and from top to bottom.
	XLabels, YLabels []int
	Series           []series
	// Marks is the path of the lines that show findings.
	Marks string
}

type series struct {
	Name, Class, Path string
	OfHC              bool
	points            []point
}

// point is joined to the one before it, unless it starts a line.
type point struct {
	x, y   float64
	starts bool
}

func (m *match) charts(r Report) (charts []chart) {
	fps := chart{Title: "Frames a second", Across: "minute of the match"}
	units := chart{Title: "Units", Across: fps.Across}
	add := func(s series, of game, withUnits bool) {
		fps.add(s, m.line(of, func(s *history.Sample) int { return of(s).FPS }, math.Min))
		if withUnits {
			units.add(s, m.line(of, func(s *history.Sample) int { return of(s).Units }, math.Max))
		}
	}
	if r.AIPeak != nil {
		units.add(series{Name: "all", Class: "all"}, m.line(serverOf, func(s *history.Sample) int { return s.AI }, math.Max))
	}
	add(series{Name: "server", Class: "c0"}, serverOf, !m.FromLog)
	for i, hc := range r.HCs {
		add(series{Name: hc.Label(), Class: fmt.Sprint("c", 1+i%(colours-1)), OfHC: true}, hcOf(hc.Identity), true)
	}
	for _, c := range []chart{fps, units} {
		if len(c.Series) > 0 && m.Seconds > 0 {
			charts = append(charts, c.drawn(r.Findings))
		}
	}
	if capacity := m.capacityChart(r.Capacity); len(capacity.Series) > 0 && r.AIPeak != nil {
		charts = append(charts, capacity.drawn(nil))
	}
	return charts
}

func (c *chart) add(s series, points []point) {
	s.points = points
	if len(points) > 0 {
		c.Series = append(c.Series, s)
	}
}

// line returns a figure of one game by the minute of the match, thinned to the worst of each stretch.
func (m *match) line(of game, figure func(*history.Sample) int, worst func(a, b float64) float64) (points []point) {
	const most = 500
	stretch := max(1, m.Seconds/most)
	lastAge := 0
	for i := range m.Samples {
		sample := &m.Samples[i]
		if of(sample) == nil {
			continue
		}
		pause := 2 * m.Step
		if m.FromLog && of(sample) == sample.Server {
			pause = m.LongestPause()
		}
		next := point{x: float64(sample.Age) / 60, y: float64(figure(sample)), starts: len(points) == 0 || sample.Age-lastAge > max(pause, stretch)}
		if last := len(points) - 1; last >= 0 && sample.Age/stretch == lastAge/stretch {
			points[last].y = worst(points[last].y, next.y)
		} else {
			points = append(points, next)
		}
		lastAge = sample.Age
	}
	return points
}

func (m *match) capacityChart(levels []Level) chart {
	c := chart{Title: "Server fps against AI", Across: "AI in the match"}
	var dots, usual []point
	seen := map[point]bool{}
	for _, sample := range m.Samples {
		if sample.Server == nil {
			continue
		}
		if dot := (point{x: float64(sample.AI / 4 * 4), y: float64(sample.Server.FPSMean), starts: true}); !seen[dot] {
			dots = append(dots, dot)
			seen[dot] = true
		}
	}
	for i, level := range levels {
		usual = append(usual, point{x: float64(level.AI), y: float64(level.FPS), starts: i == 0})
	}
	c.add(series{Name: "readings", Class: "c1 dots"}, dots)
	c.add(series{Name: "median", Class: "c0"}, usual)
	return c
}

// drawn scales the chart to its box, and marks the findings.
func (c chart) drawn(findings []Finding) chart {
	var right, top float64
	for _, s := range c.Series {
		for _, p := range s.points {
			right = max(right, p.x)
			top = max(top, p.y)
		}
	}
	c.XLabels, right = labels(right)
	c.YLabels, top = labels(top)
	slices.Reverse(c.YLabels)
	for i, s := range c.Series {
		var path strings.Builder
		for _, p := range s.points {
			// "h0" makes a dot of a point that stands alone.
			format := "L%.0f %.0f"
			if p.starts {
				format = "M%.0f %.0fh0"
			}
			fmt.Fprintf(&path, format, p.x/right*chartWidth, (1-p.y/top)*chartHeight)
		}
		c.Series[i].Path = path.String()
	}
	for _, finding := range findings[:min(len(findings), mostFindings)] {
		if finding.hasMoment() {
			c.Marks += fmt.Sprintf("M%.0f 0v%d", min(1, float64(finding.Minute)/right)*chartWidth, chartHeight)
		}
	}
	return c
}

// labels returns round numbers from 0 that reach a value, and the last of them.
func labels(value float64) (numbers []int, last float64) {
	step := 1
	for i := 0; float64(step*8) < value; i++ {
		step = []int{1, 2, 5}[i%3] * int(math.Pow10(i/3))
	}
	numbers = []int{0}
	for len(numbers) < 2 || last < value {
		last += float64(step)
		numbers = append(numbers, int(last))
	}
	return numbers, last
}

// grid is the path of the lines behind the chart.
func (c chart) grid() (path string) {
	for i := range c.YLabels {
		path += fmt.Sprintf("M0 %dh%d", i*chartHeight/(len(c.YLabels)-1), chartWidth)
	}
	return path
}
