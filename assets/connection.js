// Dash says nothing when its server has gone, so a click would just seem dead.
(() => {
  const send = window.fetch;
  window.fetch = async (...request) => {
    const banner = document.getElementById("offline");
    try {
      const response = await send(...request);
      if (response.status === 401) location.reload();
      if (banner) banner.hidden = response.status < 502; // as a proxy, or a lost database, answers
      return response;
    } catch (error) {
      if (banner && error.name !== "AbortError") banner.hidden = false;
      throw error;
    }
  };
})();
