package report

import (
	"bytes"
	"fmt"
	"image/color"
	"math"
	"slices"

	"github.com/weft-compiler/weft/internal/base/seq"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

const (
	chartWidth = 560
	rowHeight  = 22
	// legendRows is the room above the first program.
	legendRows = 2.5
)

// glyphs differ in shape as well as colour, for readers who cannot tell colours apart.
var glyphs = []draw.GlyphStyle{
	{Color: color.RGBA{0, 90, 170, 255}, Shape: draw.CircleGlyph{}, Radius: 3.5},
	{Color: color.RGBA{80, 160, 220, 255}, Shape: draw.RingGlyph{}, Radius: 3},
	{Color: color.RGBA{215, 95, 0, 255}, Shape: draw.PyramidGlyph{}, Radius: 3},
	{Color: color.RGBA{0, 150, 110, 255}, Shape: draw.BoxGlyph{}, Radius: 3},
}

// chart draws a row for each program and one for the means, with the speed-ups on a logarithmic axis.
func (s Suite) chart() ([]byte, error) {
	rows := seq.Map(s.Programs, func(program Program) string { return program.Name })
	var all []series
	for build := 1; build < len(s.Builds); build++ {
		all = append(all, series{s.Builds[build], s.marksOf(build)})
	}
	return ratioChart(append(rows, "geometric mean"), all, "speed-up over "+s.Builds[0], powersOfTwo)
}

type series struct {
	name string
	marks
}

// ratioChart draws rows from the top down, so that the last is at height 0. ticks chooses the marks of
// the axis from the range of the data, and the axis ends at the outer two.
func ratioChart(rows []string, all []series, axis string, ticks func(least, most float64) []float64) ([]byte, error) {
	p := plot.New()
	for _, f := range []*font.Font{&p.X.Label.TextStyle.Font, &p.X.Tick.Label.Font, &p.Y.Tick.Label.Font, &p.Legend.TextStyle.Font} {
		f.Variant, f.Size = "Sans", 10
	}
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = color.Gray{220}, color.Gray{240}
	top := float64(len(rows)-1) + legendRows
	parity := &plotter.Line{XYs: plotter.XYs{{X: 1, Y: -0.5}, {X: 1, Y: top}}, LineStyle: plotter.DefaultLineStyle}
	p.Add(grid, parity)
	for i, s := range all {
		if err := s.plot(p, glyphs[i%len(glyphs)]); err != nil {
			return nil, err
		}
	}
	p.X.Label.Text, p.Legend.Top = axis, true
	labelAxes(p, rows, ticks(p.X.Min, p.X.Max))

	canvas := vgsvg.New(chartWidth, vg.Length(top+2.5)*rowHeight)
	p.Draw(draw.New(canvas))
	var svg bytes.Buffer
	_, err := canvas.WriteTo(&svg)
	return svg.Bytes(), err
}

// marks are ratios, each with a whisker.
type marks struct {
	plotter.XYs
	plotter.XErrors
}

func (m *marks) add(row, ratio, least, most float64) {
	m.XYs = append(m.XYs, plotter.XY{X: ratio, Y: row})
	m.XErrors = append(m.XErrors, struct{ Low, High float64 }{ratio - least, most - ratio})
}

// marksOf gives each speed-up a whisker from its slowest run to its fastest.
func (s Suite) marksOf(build int) marks {
	var m marks
	offset := nudge(build-1, len(s.Builds)-1)
	for i, p := range s.Programs {
		if sample, base := p.Samples[build], p.Samples[0].Median(); !sample.Failed() {
			m.add(float64(len(s.Programs)-i)+offset, p.Speedup(build), base/slices.Max(sample.Runs), base/slices.Min(sample.Runs))
		}
	}
	if mean, ok := s.Mean(build); ok {
		m.add(offset, mean, mean, mean)
	}
	return m
}

// nudge keeps apart the marks of n series in one row.
func nudge(i, n int) float64 { return 0.6 * (0.5 - float64(i+1)/float64(n+1)) }

func (s series) plot(p *plot.Plot, glyph draw.GlyphStyle) error {
	dots, err := plotter.NewScatter(s.marks)
	if err != nil {
		return err
	}
	whiskers, err := plotter.NewXErrorBars(s.marks)
	if err != nil {
		return err
	}
	dots.GlyphStyle = glyph
	whiskers.Color, whiskers.CapWidth = dots.Color, 0
	p.Add(whiskers, dots)
	p.Legend.Add(s.name, dots)
	return nil
}

func labelAxes(p *plot.Plot, rows []string, values []float64) {
	names := slices.Clone(rows)
	slices.Reverse(names)
	p.NominalY(names...)
	var ticks plot.ConstantTicks
	const mostLabels = 13
	for i, x := range values {
		if i%(1+(len(values)-1)/mostLabels) == 0 {
			ticks = append(ticks, plot.Tick{Value: x, Label: fmt.Sprintf("%.3g", x)})
		}
	}
	p.X.Min, p.X.Max = values[0], values[len(values)-1]
	p.X.Scale, p.X.Tick.Marker = plot.LogScale{}, ticks
}

func powersOfTwo(least, most float64) (ticks []float64) {
	for power := math.Ceil(math.Log2(least)) - 1; power <= math.Floor(math.Log2(most))+1; power++ {
		ticks = append(ticks, math.Exp2(power))
	}
	return ticks
}
