// The board of teams. See components/teams/board.py.
// A student is picked by a click, Enter or a drag, and then put on another student or in another team.
window.cohortlensTeams = {
  TeamBoard({ id, board }) {
    const h = React.createElement;
    const { put } = cohortlensParts;
    const [picked, setPicked] = React.useState(null);
    const [dragging, setDragging] = React.useState(false);
    const [done, setDone] = React.useState("");
    const root = React.useRef(null);
    const moved = React.useRef(null);

    // A student who has moved is a new element, so the focus must follow them there.
    React.useEffect(() => {
      root.current?.querySelector(`[data-row="${moved.current}"]`)?.focus({ preventScroll: true });
      moved.current = null;
    }, [board]);
    if (!board) return null;

    function place(team, other) {
      put("team-move", { row: picked.row, ...(other ? { other: other.row } : { team: team.team }) });
      setDone(`${picked.name} ${other ? `changed places with ${other.name}, and is in` : "moved to"} ${team.name}.`);
      moved.current = picked.row;
      setPicked(null);
      setDragging(false);
    }
    const takes = (team) => picked !== null && picked.team !== team.team;
    const dropTarget = (team, other) => ({
      onDragOver: (event) => dragging && takes(team) && event.preventDefault(),
      onDrop(event) {
        event.preventDefault();
        event.stopPropagation();
        if (dragging && takes(team)) place(team, other);
      },
    });

    function studentItem(team, student) {
      const { row, name, note, found } = student;
      const pick = () => setPicked({ row, name, team: team.team });
      const properties = {
        className: found ? "member found" : "member",
        "data-row": row,
        "aria-pressed": picked?.row === row,
        draggable: true,
        onClick: () => (takes(team) ? place(team, student) : picked?.row === row ? setPicked(null) : pick()),
        onDragStart(event) {
          event.dataTransfer.effectAllowed = "move";
          pick();
          setDragging(true);
        },
        onDragEnd() {
          setPicked(null);
          setDragging(false);
        },
        ...dropTarget(team, student),
      };
      return h("li", { key: row }, h("button", properties, name, note && h("small", null, ` ${note}`)));
    }

    function teamCard(team) {
      const arrival = {
        className: "arrival",
        disabled: !takes(team),
        "aria-label": `Move here, to ${team.name}`,
        onClick: () => place(team),
      };
      return h(
        "div",
        { key: team.team, className: "team", role: "group", "aria-label": team.name, ...dropTarget(team) },
        h("h3", null, team.name),
        h("p", { className: "fine" }, team.detail),
        h("ul", null, team.students.map((student) => studentItem(team, student))),
        h("button", arrival, "Move here"),
      );
    }

    function turn(label, page) {
      const disabled = page < 1 || page > board.pages;
      return h("button", { className: "link-button", disabled, onClick: () => put("team-page", { page }) }, label);
    }

    const status = picked
      ? `${picked.name}: choose a student to change places with, or “Move here”. Escape cancels.`
      : board.count === 1
        ? "Everyone fits in one team. Choose a smaller team size to get more."
        : done || "To change a team, drag a student, or choose one and then where they go.";
    return h(
      "div",
      { id, ref: root, className: "team-board", onKeyDown: (event) => event.key === "Escape" && setPicked(null) },
      h("p", { className: "sentence", role: "status" }, board.teams.length ? status : "No student has such a name."),
      h("div", { className: "teams" }, board.teams.map(teamCard)),
      board.pages > 1 &&
        h(
          "div",
          { className: "row" },
          turn("Previous", board.page - 1),
          h("span", { className: "fine" }, `Page ${board.page} of ${board.pages}`),
          turn("Next", board.page + 1),
        ),
    );
  },
};
