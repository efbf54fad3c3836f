// Dash says nothing when its server has gone, so a click would just seem dead.
(() => {
  const send = window.fetch;
  window.fetch = async (...request) => {
    const banner = document.getElementById("offline");
    const visit = dash_clientside.cohortlens.visit();
    try {
      const response = await send(...request);
      if (response.status === 401) location.reload();
      if (banner) banner.hidden = response.status < 502; // as a proxy, or a lost database, answers
      // Pages share ids, so a late answer would land on the next page, even one that hides names.
      const late = visit !== dash_clientside.cohortlens.visit() && response.url.includes("/_dash-update-component");
      return late ? new Response(null, { status: 204 }) : response;
    } catch (error) {
      if (banner && error.name !== "AbortError") banner.hidden = false;
      throw error;
    }
  };
})();
