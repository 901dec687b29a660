package manual

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"patina/engine/suggest"
	"patina/lua/bind"
)

const mostHits = 15

// Names lists everything that Help knows by name.
func (m *Manual) Names() []string {
	names := pageNames()
	for _, topic := range m.topics {
		names = append(names, topic.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Help answers a query with the topic, option or page of that name, or else with what a search finds.
func (m *Manual) Help(query string, screen bind.Screen) (string, error) {
	query = strings.TrimSpace(query)
	if query == "" {
		return m.Overview(screen), nil
	}
	if topic := m.Topic(query); topic != nil {
		return topic.Text(screen), nil
	}
	if page := pageText(query); page != "" {
		return showPage(page, screen), nil
	}
	if dot := strings.LastIndex(query, "."); dot > 0 {
		if text, ok := m.Part(query[:dot], query[dot+1:], screen); ok {
			return text, nil
		}
	}
	s := &sheet{screen: screen}
	words := strings.Fields(strings.ToLower(query))
	s.section(section{"In the reference", m.searchTopics(words)})
	s.section(section{"In the manual", searchPages(words)})
	if s.Len() > 0 {
		return strings.TrimPrefix(s.String(), "\n"), nil
	}
	if nearest := suggest.Nearest(query, m.vocabulary()); nearest != "" {
		return "", fmt.Errorf("no help on %.200q (did you mean %q?)", query, nearest)
	}
	return "", fmt.Errorf("no help on %.200q; help() lists the modules and the pages", query)
}

// Part describes one option of a function, or one field or method of a class.
func (m *Manual) Part(topicName, name string, screen bind.Screen) (string, bool) {
	if method := m.Topic(topicName + ":" + name); method != nil {
		return method.Text(screen), true
	}
	topic := m.Topic(topicName)
	if topic == nil {
		return "", false
	}
	rows := slices.DeleteFunc(topic.rows(), func(r row) bool {
		return r.name != name && !strings.HasPrefix(r.name, name+".") && !strings.HasPrefix(r.name, name+"[")
	})
	s := &sheet{screen: screen}
	s.section(section{topic.heading, rows})
	return strings.TrimPrefix(s.String(), "\n"), len(rows) > 0
}

// rows gives the parameters, options and fields, but not the rows that point to other topics.
func (t *Topic) rows() []row {
	var rows []row
	for _, part := range t.sections {
		rows = append(rows, part.rows...)
	}
	return slices.DeleteFunc(rows, func(r row) bool { return r.kind == "" })
}

func (m *Manual) vocabulary() []string {
	names := m.Names()
	for _, topic := range m.topics {
		names = append(names, topic.Name[strings.LastIndexAny(topic.Name, ".:")+1:])
		for _, r := range topic.rows() {
			names = append(names, r.name)
		}
	}
	return names
}

// searchTopics ranks a match in a name above one in a description.
func (m *Manual) searchTopics(words []string) []row {
	type hit struct {
		row
		rank int
	}
	var hits []hit
	consider := func(name, ownName, text, doc string, rank int) {
		switch {
		case mentions(ownName, words):
			hits = append(hits, hit{row{name: name, doc: summary(doc)}, rank})
		case mentions(ownName+" "+text+" "+doc, words):
			hits = append(hits, hit{row{name: name, doc: summary(doc)}, rank + 2})
		}
	}
	for _, topic := range m.topics {
		consider(topic.Name, topic.Name, "", topic.doc, 0)
		for _, r := range topic.rows() {
			consider(topic.Name+"."+r.name, r.name, r.kind, r.doc, 1)
		}
	}
	slices.SortStableFunc(hits, func(a, b hit) int { return cmp.Compare(a.rank, b.rank) })
	rows := make([]row, len(hits))
	for i, h := range hits {
		rows[i] = h.row
	}
	if len(rows) > mostHits {
		rows = append(rows[:mostHits], row{name: "...", doc: fmt.Sprintf("and %d more; add a word", len(rows)-mostHits)})
	}
	return rows
}

// searchPages names, for each page, the headings under which all the words stand.
func searchPages(words []string) []row {
	var rows []row
	for _, name := range pageNames() {
		var headings []string
		for part := range strings.SplitSeq(pageText(name), "\n##") {
			if heading, _, _ := strings.Cut(part, "\n"); mentions(part, words) {
				headings = append(headings, strings.TrimLeft(heading, "# "))
			}
		}
		if headings != nil {
			rows = append(rows, row{name: fmt.Sprintf("help %q", name+".md"), doc: strings.Join(headings, "; ")})
		}
	}
	return rows
}

func mentions(text string, words []string) bool {
	text = strings.ToLower(text)
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}
