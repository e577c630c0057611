"use client";

import Anchor from "next/link";
import { useEffect, useState } from "react";

/** It renders twice, and returns a library's component under another name than that component's own. */
export function Help() {
  const [topic, setTopic] = useState("");
  useEffect(() => setTopic("orders"), []);
  return (
    <Anchor data-truth="here" href={`/help/${topic}`} prefetch={false}>
      Help
    </Anchor>
  );
}
