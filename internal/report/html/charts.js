// The sections that sum up: hit rates, confusion, models and coverage.

/** Returns the section, and the function that applies the filters to it. */
function hitRates(run) {
  const prompts = run.scenarios.filter(s => s.kind === 'prompt' && s.verdict !== 'skipped');
  const several = new Set(prompts.map(s => s.model)).size > 1;
  const box = el('.card.chart' + (several ? '.several' : ''));
  const lane = s => el('a.lane.' + s.verdict, {href: '#scenario-' + s.index},
    el('span.unseen', s.name), several && el('span.model.dim', {title: s.model}, s.model),
    s.trials > 0 ? [plot(s.hits / s.trials, s.interval, s.threshold), score(s)] : el('span.absent.dim', 'no verdict'),
    el('span.range.dim', range(s.interval)), mark(s.verdict));
  const mean = lanes => sum(lanes.map(s => s.hits / s.trials)) / lanes.length || 0;

  function update() {
    const groups = [...groupBy(prompts.filter(isChosen), s => `${s.name}\n${place(s.place)}`).values()]
      .map(lanes => ({lanes, rate: mean(lanes.filter(s => s.trials > 0))})).sort((a, b) => a.rate - b.rate);
    const axis = el('.row.axis', {'aria-hidden': true}, el('span'), el('.lane', several && el('span.model'),
      el('span.ticks', [0, 25, 50, 75, 100].map(tick => el('span', {'--at': tick / 100}, tick + '%')))));
    fill(box, groups.length === 0 ? el('p.empty', 'No prompt scenario matches.')
      : [axis, paged(el(''), groups, ({lanes}) => el('.row', el('span.name', lanes[0].name), el('', lanes.map(lane))), 25)]);
  }
  const about = 'Lowest first. The dot is the measured rate, the bar its 95% interval, and the upright line the rate that passes.';
  return {update, node: prompts.some(s => s.trials > 0) && section('hit-rates', 'Hit rates', about, box)};
}

const HEAT_LIMIT = 20;

function confusion(run) {
  const maps = (run.models ?? []).filter(m => m.confusion && Object.keys(m.confusion).length > 0).map(heatMap);
  return maps.length > 0 && section('confusion', 'Confusion',
    'Trials by the tool that was expected (rows) and the tool that was called (columns). Green is the right tool, whatever its arguments.', el('.maps', maps));
}

function heatMap(model, _, models) {
  const all = Object.entries(model.confusion).map(([expected, counts]) => {
    const called = new Map(Object.entries(counts)), right = [expected, ...expected.split(' or ')], total = sum([...called.values()]);
    return {expected, called, right, total, wrong: sum([...called].filter(([tool]) => !right.includes(tool)).map(([, n]) => n))};
  });
  const byName = (a, b) => (a === NO_TOOL) - (b === NO_TOOL) || a.localeCompare(b);
  const rows = all.sort((a, b) => b.wrong / b.total - a.wrong / a.total).slice(0, HEAT_LIMIT).sort((a, b) => byName(a.expected, b.expected));
  // The expected tools come first and in the order of the rows, which makes the diagonal.
  const called = rows.flatMap(row => [...row.called.keys()]).sort(byName);
  const columns = [...new Set([...rows.flatMap(row => row.expected.split(' or ')), ...called])];
  const cell = (row, tool) => {
    const n = row.called.get(tool), right = row.right.includes(tool);
    return el('td.' + (right ? 'pass' : 'fail') + (n ? '.hot' : right ? '.due' : ''),
      {'--share': (n ?? 0) / row.total, title: n && `${row.expected} → ${tool}: ${n} of ${count(row.total, 'trial')}`}, n && number(n));
  };
  return el('.card.map', el('h3', model.name),
    scroller('Confusion matrix of ' + model.name, el('table.heat' + (sum(columns.map(tool => Math.max(8, tool.length))) <= (models.length > 1 ? 48 : 90) ? '.few' : ''),
      el('thead', el('tr', el('td.dim.corner', 'expected ↓  called →'), columns.map(tool => el('th', {scope: 'col', title: tool}, el('span', tool))))),
      el('tbody', rows.map(row => el('tr', el('th', {scope: 'row', title: row.expected}, el('span', row.expected)), columns.map(tool => cell(row, tool))))))),
    all.length > rows.length && el('p.dim', `The ${rows.length} most confused of ${number(all.length)} rows.`));
}

function modelCards(run) {
  const card = m => el('.card.model-card', el('h3', m.name, m.baseline && el('span.chip', 'no language model')),
    m.scenarios > 0 ? [
      el('p', el('b.big', percent(m.rate)), el('span.dim', `\u2002${range(m.interval)} over ${count(m.scenarios, 'scenario')}`)), plot(m.rate, m.interval),
    ] : el('p.dim', 'No scenario has a verdict.'),
    facts(
      ['Beats', m.betterThan?.join(', ')],
      ['In a row', m.passK?.length > 1 && streaks(m.passK)],
      ['Requests', !m.baseline && number(m.requests) + (m.failedRequests ? `, of which ${number(m.failedRequests)} failed` : '')],
      ['Reused', m.reused > 0 && `${count(m.reused, 'answer')}, recorded ${m.recorded.join(', ')}`],
      ['Tokens', m.tokens.input > 0 && [[m.tokens.input, 'in'], [m.tokens.output, 'out'], [m.tokens.cacheRead, 'read from cache'], [m.tokens.cacheWrite, 'written to cache']]
        .filter(([n]) => n).map(([n, what]) => `${number(n)} ${what}`).join(', ')],
      ['Cost', m.requests > 0 && (m.cost == null ? 'no price is known' : [dollars(m.cost), m.pricesDate && el('span.dim', ` at the prices of ${m.pricesDate}`)])]));
  return run.models && section('models', 'Models', 'The mean hit rate over the scenarios, with its 95% interval, and what it cost to measure.',
    el('.cards', run.models.map(card)));
}

function coverage(run) {
  const called = new Set(run.coverage.called), prompted = new Set(run.coverage.prompted);
  const groups = groupBy(run.server.tools ?? [], tool => called.has(tool) + 2 * prompted.has(tool));
  const group = ([label, tone], level) => [[label, ' ', el('b', groups.get(level)?.length)],
    groups.has(level) && paged(el('ul.tools.' + tone), groups.get(level), tool => el('li', el('code', tool)), 30)];
  const levels = [['Not covered', 'error'], ['Only called', 'skipped'], ['Only prompted', 'skipped'], ['Called and prompted', 'pass']];
  return groups.size > 0 && section('coverage', 'Coverage', 'A tool is called if a call to it succeeded, and prompted if a prompt scenario that ran expects it.',
    el('.card.padded', facts(...levels.map(group))));
}
